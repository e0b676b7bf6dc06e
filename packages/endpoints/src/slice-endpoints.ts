import { isLabelValue } from '@reconcilekit/core/adapter'
import type { Backend } from './backends.ts'
import type { EndpointPort, EndpointSlice, Node, SliceEndpoint } from './kinds.ts'
import type { SkippedPod } from './plan.ts'
import { isText, type ServiceView } from './service.ts'
import { labelKeys } from './well-known.ts'

/** What one slice is to hold. */
export interface Bin {
  /** Undefined for a slice that is yet to be made. */
  readonly slice: EndpointSlice | undefined
  readonly ports: readonly EndpointPort[]
  readonly endpoints: SliceEndpoint[]
  needsWrite: boolean
}

/** The backends that share a set of ports. Each has its `endpoint`, and `waitsIn` this group. */
export interface EndpointGroup {
  readonly ports: readonly EndpointPort[]
  readonly backends: Backend[]
  // Packing keeps the rest.
  /** The slices that hold its backends. */
  readonly bins: Bin[]
  /** How many of them the existing slices have taken. */
  taken: number
  /** Set when a backend is first looked up. */
  byName: Map<string, Backend> | undefined
  hasNamesakes: boolean
}

/** From a node's name to its zone: `''` when it has none, and undefined when there is no such node. */
export type ZoneLookup = (nodeName: string) => string | undefined

/** What a `ZoneLookup` returns for this node. */
export function nodeZone(node: Node | undefined): string | undefined {
  return node && (node.metadata?.labels?.[labelKeys.zone] ?? '')
}

/** Asks once for each node. A zone that the server would refuse in a hint counts as none. */
export function rememberZones(zoneOf: ZoneLookup): ZoneLookup {
  const zones = new Map<string, string | undefined>()
  return (nodeName) => {
    const known = zones.get(nodeName)
    if (known !== undefined || zones.has(nodeName)) return known
    const given = zoneOf(nodeName)
    const zone = given === undefined || isText(given, isLabelValue) ? given : ''
    zones.set(nodeName, zone)
    return zone
  }
}

/** Turns one family's backends into endpoints, grouped by the key of their port set. */
export function groupEndpoints(
  service: ServiceView,
  backends: readonly Backend[],
  zoneOf: ZoneLookup,
): { groups: Map<string, EndpointGroup>; skipped: SkippedPod[] } {
  const groups = new Map<string, EndpointGroup>()
  const skipped: SkippedPod[] = []
  for (const backend of backends) {
    const { name, nodeName, portSet } = backend
    const zone = nodeName && zoneOf(nodeName)
    if (zone === undefined && !service.publishNotReady) {
      skipped.push({ pod: name, reason: nodeName ? `its node ${nodeName} is unknown` : 'it has no spec.nodeName' })
      continue
    }
    let group = groups.get(portSet.key)
    if (!group) {
      group = { ports: portSet.ports, backends: [], bins: [], taken: 0, byName: undefined, hasNamesakes: false }
      groups.set(portSet.key, group)
    }
    if (!backend.endpoint || backend.zone !== zone) backend.endpoint = endpointOf(service, backend, zone)
    backend.zone = zone
    backend.waitsIn = group
    group.backends.push(backend)
  }
  return { groups, skipped }
}

function endpointOf(service: ServiceView, backend: Backend, zone: string | undefined): SliceEndpoint {
  const { ips, address, ready, serving, terminating } = backend
  const { targetRef, hostname, nodeName } = address
  const hints = ready ? hintsFor(service.trafficDistribution, zone, nodeName) : undefined
  const conditions = { ready, serving, terminating }
  return { addresses: ips, conditions, targetRef, hostname, nodeName, zone: zone || undefined, hints }
}

function hintsFor(distribution?: string, zone?: string, nodeName?: string): SliceEndpoint['hints'] {
  const byNode = distribution === 'PreferSameNode'
  if (!byNode && distribution !== 'PreferSameZone' && distribution !== 'PreferClose') return undefined
  const zoneHints = zone ? { forZones: [{ name: zone }] } : undefined
  return byNode && nodeName ? { ...zoneHints, forNodes: [{ name: nodeName }] } : zoneHints
}
