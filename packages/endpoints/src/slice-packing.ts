import type { Backend } from './backends.ts'
import { sameEndpoint } from './equality.ts'
import type { EndpointSlice, SliceEndpoint } from './kinds.ts'
import { compareText, objectsIn } from './lists.ts'
import { isDeeplyFrozen } from './memoize.ts'
import { portSetKey } from './ports.ts'
import type { Bin, EndpointGroup } from './slice-endpoints.ts'
import type { SliceIdentity } from './slice-identity.ts'

export interface PackingOptions {
  /** The Service's slices of one family. */
  readonly slices: readonly EndpointSlice[]
  /** What they should hold. Packing takes backends from the groups as it goes. */
  readonly groups: ReadonlyMap<string, EndpointGroup>
  readonly maxPerSlice: number
  readonly identity: SliceIdentity
}

/** For a frozen slice that was found right: the backends that it lists, and the endpoints that they had then. */
const verified = new WeakMap<EndpointSlice, { backends: readonly Backend[]; endpoints: readonly SliceEndpoint[] }>()

/** Spreads endpoints over slices so that few need a write. No endpoint moves from a slice that can keep it. */
export function packSlices(options: PackingOptions): { bins: Bin[]; unused: EndpointSlice[] } {
  const { slices, groups, maxPerSlice, identity } = options
  const unused: EndpointSlice[] = []
  for (const slice of slices) {
    const group = groups.get(portSetKey(objectsIn(slice.ports)))
    const bin = group && (keepVerified(slice, group) ?? refresh(slice, group))
    if (bin?.endpoints.length) {
      bin.needsWrite ||= !identity.hasRightMetadata(slice)
      group!.taken += bin.endpoints.length
      group!.bins.push(bin)
    } else {
      unused.push(slice)
    }
  }

  if (groups.size === 0) {
    // An empty slice tells consumers that the Service has no endpoints, and not merely none yet.
    const right = unused.findIndex(
      (slice) => !slice.endpoints?.length && !slice.ports?.length && identity.hasRightMetadata(slice),
    )
    const [slice] = unused.splice(Math.max(0, right), 1)
    return { bins: [{ slice, ports: [], endpoints: [], needsWrite: right < 0 }], unused }
  }
  const bins: Bin[] = []
  // Sorted, so that the order of the pods decides neither names nor contents.
  for (const key of groups.size > 1 ? [...groups.keys()].sort() : groups.keys()) {
    const group = groups.get(key)!
    if (group.taken < group.backends.length) place(group, unused, maxPerSlice)
    for (const bin of group.bins) bins.push(bin)
  }
  return { bins, unused }
}

/** Takes from `group` the backends of a slice that was right before, if none of them has changed. */
function keepVerified(slice: EndpointSlice, group: EndpointGroup): Bin | undefined {
  const known = verified.get(slice)
  if (!known?.backends.every(({ waitsIn, endpoint }, i) => waitsIn === group && endpoint === known.endpoints[i]))
    return undefined
  for (const backend of known.backends) backend.waitsIn = undefined
  return { slice, ports: group.ports, endpoints: [...known.endpoints], needsWrite: false }
}

/** Takes from `group` the backends that `slice` already lists. */
function refresh(slice: EndpointSlice, group: EndpointGroup): Bin {
  const byName = waitingByName(group)
  const backends: Backend[] = []
  const endpoints: SliceEndpoint[] = []
  const listed = objectsIn(slice.endpoints)
  let changed = false
  for (let i = 0; i < listed.length; i++) {
    const stored = listed[i]!
    const backend = byName.get(stored.targetRef?.name ?? '')
    if (backend?.waitsIn !== group) continue
    backend.waitsIn = undefined
    backends.push(backend)
    endpoints.push(backend.endpoint!)
    changed ||= !sameEndpoint(stored, backend.endpoint!)
  }
  const needsWrite = changed || endpoints.length !== slice.endpoints?.length
  if (!needsWrite && !group.hasNamesakes && isDeeplyFrozen(slice))
    verified.set(slice, { backends, endpoints: [...endpoints] })
  return { slice, ports: group.ports, endpoints, needsWrite }
}

/** Indexes the backends that no slice has taken by the first call. Of several with one name, the last counts. */
function waitingByName(group: EndpointGroup): ReadonlyMap<string, Backend> {
  if (group.byName) return group.byName
  const byName = (group.byName = new Map<string, Backend>())
  for (const backend of group.backends) if (backend.waitsIn === group) byName.set(backend.name, backend)
  group.hasNamesakes = byName.size < group.backends.length - group.taken
  return byName
}

/** Finds room for the rest of a group, adding to its bins and taking from `unused` as needed. */
function place(group: EndpointGroup, unused: EndpointSlice[], maxPerSlice: number): void {
  const { bins } = group
  const rest = [...waitingByName(group).values()].filter(({ waitsIn }) => waitsIn === group)
  const waiting = rest.sort((a, b) => compareText(a.name, b.name)).map(({ endpoint }) => endpoint!)
  // A backend outlives this plan, and must not keep its group alive.
  for (const backend of rest) backend.waitsIn = undefined
  let placed = 0
  const fill = (bin: Bin): void => {
    while (placed < waiting.length && bin.endpoints.length < maxPerSlice) bin.endpoints.push(waiting[placed++]!)
    bin.needsWrite = true
  }

  const fullestFirst = bins.toSorted((a, b) => b.endpoints.length - a.endpoints.length)
  for (const bin of fullestFirst) if (bin.needsWrite) fill(bin)
  while (placed < waiting.length) {
    const left = waiting.length - placed
    // A slice that would otherwise be deleted costs no further write, so it is filled before one that needs no write.
    let bin = unused.length > 0 ? undefined : fullestFirst.find((bin) => bin.endpoints.length + left <= maxPerSlice)
    if (!bin) bins.push((bin = { slice: unused.shift(), ports: group.ports, endpoints: [], needsWrite: true }))
    fill(bin)
  }
}
