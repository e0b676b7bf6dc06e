import { checkNumber, checkOptions } from '@reconcilekit/core/adapter'
import { copyJson } from '@reconcilekit/core/internal'
import type { Family } from './address.ts'
import { setTriggerTime } from './annotations.ts'
import { readBackends } from './backends.ts'
import { EndpointSlice, type Service } from './kinds.ts'
import { compareText } from './lists.ts'
import {
  checkPlanOptions,
  deletion,
  type Plan,
  type PlannedWrite,
  type PlanOptions,
  planOptions,
  type SkippedPod,
} from './plan.ts'
import { viewService } from './service.ts'
import { groupEndpoints, rememberZones, type ZoneLookup } from './slice-endpoints.ts'
import { isManaged, type SliceIdentity, sliceIdentity } from './slice-identity.ts'
import { packSlices } from './slice-packing.ts'

export interface PlanSlicesOptions extends PlanOptions {
  readonly service: Service
  /** The slices whose `kubernetes.io/service-name` label names the Service, terminating and foreign ones too. */
  readonly current: readonly EndpointSlice[]
  /** Called once for each node that the result depends on. See `nodeZone`. */
  readonly zoneOf: ZoneLookup
  /**
   * Finds a slice in the Service's namespace, whatever its labels. It is called before a name is given to a new slice:
   * one that lost its label is missing from `current`, and would make that create fail for good.
   */
  readonly sliceNamed: (name: string) => EndpointSlice | undefined
  /** Up to 1000. Lowering it splits no existing slice. @default 100 */
  readonly maxPerSlice?: number
}

const { apiVersion, kind } = EndpointSlice
const knownOptions = [...planOptions, 'zoneOf', 'sliceNamed', 'maxPerSlice'] as const

/** Creates come first and deletes last, so that an endpoint which moves to a new slice is never missing. */
const verbOrder = { create: 0, update: 1, delete: 2 }

/**
 * Plans the writes that make a Service's EndpointSlices right.
 * @throws InvalidError for a Service that the API server would have refused. No pod causes an error.
 */
export function planSlices(options: PlanSlicesOptions): Plan<EndpointSlice> {
  const { service, pods, managedBy, triggerTime, addressPolicy, maxPerSlice = 100 } = options
  checkSliceOptions(options, maxPerSlice)
  const current = options.current.length > 1 ? options.current.toSorted(byName) : options.current
  const isOurs = (slice: EndpointSlice): boolean => isManaged(slice, service.metadata ?? {}, managedBy)
  const view = viewService(service)
  if (!view) return { writes: current.filter(isOurs).map((slice) => deletion(slice.metadata!)), skipped: [] }

  const identity = sliceIdentity(view, managedBy)
  const zoneOf = rememberZones(options.zoneOf)
  const writes: PlannedWrite<EndpointSlice>[] = []
  let skipped: SkippedPod[] = []
  const kept: EndpointSlice[] = []
  for (const family of view.families) {
    const read = readBackends(view, pods, family, addressPolicy)
    const grouped = groupEndpoints(view, read.backends, zoneOf)
    if (read.skipped.length + grouped.skipped.length > 0) skipped = distinct([skipped, read.skipped, grouped.skipped])

    const slices = current.filter((slice) => slice.addressType === family && identity.canUse(slice))
    const { bins, unused } = packSlices({ slices, groups: grouped.groups, maxPerSlice, identity })
    // A slice of ours that lost its label cannot be deleted yet: this plan empties and labels it, the next deletes it.
    for (const slice of unused) if (!isOurs(slice)) bins.push({ slice, ports: [], endpoints: [], needsWrite: true })

    let places: ReturnType<typeof placesForNewSlices> | undefined
    for (const bin of bins) {
      if (bin.slice) kept.push(bin.slice)
      if (!bin.needsWrite || (!bin.slice && view.terminating)) continue
      const old = bin.slice ?? (places ??= placesForNewSlices(identity, family, options)).next().value
      const metadata = identity.repair(old)
      setTriggerTime(metadata, triggerTime)
      const endpoints = copyJson(bin.endpoints)
      const object = { ...old, apiVersion, kind, metadata, addressType: family, endpoints, ports: copyJson(bin.ports) }
      writes.push({ verb: 'addressType' in old ? 'update' : 'create', object })
    }
  }
  if (kept.length < current.length) {
    const wanted = new Set(kept)
    for (const slice of current) {
      if (!wanted.has(slice) && isOurs(slice)) writes.push(deletion(slice.metadata!))
    }
  }
  if (writes.length > 1) writes.sort((a, b) => verbOrder[a.verb] - verbOrder[b.verb])
  return { writes, skipped }
}

function byName(a: EndpointSlice, b: EndpointSlice): number {
  return compareText(a.metadata?.name ?? '', b.metadata?.name ?? '')
}

/** A pod can be skipped for the same reason in both families. */
function distinct(lists: readonly SkippedPod[][]): SkippedPod[] {
  return [...new Map(lists.flat().map((skip) => [`${skip.pod} ${skip.reason}`, skip])).values()]
}

function checkSliceOptions(options: PlanSlicesOptions, maxPerSlice: number): void {
  checkOptions('planSlices', options, knownOptions)
  checkPlanOptions(options)
  if (checkNumber('maxPerSlice', maxPerSlice, 'a positive integer') > 1000) {
    throw new RangeError(`maxPerSlice must be at most 1000, got ${maxPerSlice}`)
  }
  if (typeof options.zoneOf !== 'function') throw new TypeError('zoneOf must be a function')
  if (typeof options.sliceNamed !== 'function') throw new TypeError('sliceNamed must be a function')
}

/** Yields where a new slice's content can go: an object with only a free name, or a slice of ours that has the name but lost its label. */
function* placesForNewSlices(
  identity: SliceIdentity,
  family: Family,
  { current, sliceNamed }: PlanSlicesOptions,
): Generator<Pick<EndpointSlice, 'metadata'> | EndpointSlice, never> {
  const listed = new Set(current.map((slice) => slice.metadata?.name))
  for (let index = 0; ; index++) {
    const name = identity.name(family, index)
    if (listed.has(name)) continue
    const existing = sliceNamed(name)
    if (!existing) yield { metadata: { name } }
    else if (existing.metadata?.name !== name) throw new TypeError(`sliceNamed("${name}") returned another slice`)
    else if (existing.addressType === family && identity.canUse(existing)) yield existing
  }
}
