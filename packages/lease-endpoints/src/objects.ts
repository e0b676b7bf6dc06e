// What the published objects should hold. Nothing here does I/O.
import { isIPv6 } from 'node:net'
import { jsonEqual } from '@reconcilekit/core'
import {
  type EndpointAddress,
  type EndpointPort,
  type Endpoints,
  type EndpointSlice,
  type EndpointSubset,
  type Family,
  repackSubsets,
  type SliceEndpoint,
} from '@reconcilekit/endpoints'

type Subsets = Endpoints['subsets']

export type SliceContent = Omit<EndpointSlice, 'metadata'>

/** The ready addresses in some Endpoints. */
export function publishedIps(subsets: Subsets): string[] {
  return [...new Set((subsets ?? []).flatMap(ipsOf))]
}

/** The ready addresses in a slice. */
export function readyIps(slice: SliceContent | undefined): string[] {
  return (slice?.endpoints ?? []).flatMap(({ addresses, conditions }) => (conditions?.ready === false ? [] : addresses))
}

/** The subsets that list exactly `ips`. Whatever is already right stays as it is, in its order. */
export function repairSubsets(
  subsets: Subsets,
  ips: readonly string[],
  { ports, reconcilePorts }: { ports: readonly EndpointPort[]; reconcilePorts: boolean },
): readonly EndpointSubset[] {
  const found: EndpointSubset = subsets?.length === 1 ? subsets[0]! : { ports }
  const wantedPorts = reconcilePorts ? ports : found.ports
  if (ips.length > 0 && jsonEqual(ipsOf(found).sort(), ips.toSorted())) return [{ ...found, ports: wantedPorts }]
  const packed = repackSubsets([{ addresses: ips.map((ip) => ({ ip })), notReadyAddresses: found.notReadyAddresses }])
  return packed.map((subset) => ({ ...subset, ports: wantedPorts }))
}

/** The slice that is named after the Service and, when the members are of both families, a second for IPv6. */
export function deriveSlices(subset: EndpointSubset | undefined): { main: SliceContent; extra?: SliceContent } {
  const endpoints = [
    ...(subset?.addresses ?? []).map((address) => toEndpoint(address, true)),
    ...(subset?.notReadyAddresses ?? []).map((address) => toEndpoint(address, false)),
  ]
  const ports = (subset?.ports ?? []).map(({ name = '', port, protocol = 'TCP' }) => ({ name, port, protocol }))
  const [v4, v6] = (['IPv4', 'IPv6'] satisfies Family[]).map((addressType) => ({
    addressType,
    endpoints: endpoints.filter(({ addresses }) => isIPv6(addresses[0]!) === (addressType === 'IPv6')),
    ports,
  }))
  if (v6!.endpoints.length === 0) return { main: v4! }
  return v4!.endpoints.length === 0 ? { main: v6! } : { main: v4!, extra: v6 }
}

function toEndpoint({ ip, targetRef, nodeName }: EndpointAddress, ready: boolean): SliceEndpoint {
  return { addresses: [ip], conditions: { ready }, targetRef, nodeName }
}

function ipsOf({ addresses }: EndpointSubset): string[] {
  return (addresses ?? []).map(({ ip }) => ip)
}
