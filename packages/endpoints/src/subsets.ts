import type { EndpointAddress, EndpointPort, EndpointSubset, TargetRef } from './kinds.ts'
import { compareText, objectsIn } from './lists.ts'
import { portKey, type PortSet, portSetKey } from './ports.ts'

/** A subset without empty lists. */
export interface PackedSubset {
  addresses?: EndpointAddress[]
  notReadyAddresses?: EndpointAddress[]
  ports?: EndpointPort[]
}

/** One address on some ports. */
export interface Listing {
  /** Its `addressKey`. */
  readonly key: string
  readonly address: EndpointAddress
  readonly portSet: PortSet
  readonly ready: boolean
}

/** Tells apart pods that share an IP. Keys sort by IP first. */
export function addressKey(ip: string, target: TargetRef | undefined): string {
  return `${ip} ${target?.uid ?? target?.name ?? ''}`
}

/**
 * The canonical form of some subsets: ports with the same addresses share a subset, and subsets without addresses
 * vanish. An address that is both ready and not ready on a port is not ready. Addresses are sorted by IP as text,
 * ports by name, and subsets by their first port.
 */
export function repackSubsets(subsets: readonly EndpointSubset[] | null | undefined): PackedSubset[] {
  const listings: Listing[] = []
  for (const subset of objectsIn(subsets)) {
    const ports = objectsIn(subset.ports)
    const portSet = { key: portSetKey(ports), ports }
    for (const ready of [true, false]) {
      for (const address of objectsIn(ready ? subset.addresses : subset.notReadyAddresses)) {
        listings.push({ key: addressKey(address.ip, address.targetRef), address, portSet, ready })
      }
    }
  }
  return packListings(listings)
}

/** The canonical subsets that hold these listings. It sorts `listings` in place. */
export function packListings(listings: Listing[]): PackedSubset[] {
  if (listings.length === 0) return []
  listings.sort(byKey)
  const { portSet } = listings[0]!
  const isUniform = listings.every((one) => one.portSet === portSet || one.portSet.key === portSet.key)
  if (isUniform) return [withPorts(subsetOf(listings), portSet.ports)]

  const byPort = new Map<string, { port: EndpointPort | undefined; listings: Listing[] }>()
  let first = listings[0]!
  for (const given of listings) {
    if (given.key !== first.key) first = given
    // An address that is listed twice must look the same on every port.
    const listing = given.address === first.address ? given : { ...given, address: first.address }
    const { ports } = listing.portSet
    for (const port of ports.length > 0 ? ports : [undefined]) {
      const key = port ? portKey(port) : ''
      if (!byPort.has(key)) byPort.set(key, { port, listings: [] })
      byPort.get(key)!.listings.push(listing)
    }
  }
  const packed = new Map<string, { subset: PackedSubset; ports: EndpointPort[] }>()
  for (const key of [...byPort.keys()].sort()) {
    const { port, listings: onPort } = byPort.get(key)!
    const subset = subsetOf(onPort)
    const signature = `${keysOf(subset.addresses)};${keysOf(subset.notReadyAddresses)}`
    if (!packed.has(signature)) packed.set(signature, { subset, ports: [] })
    if (port) packed.get(signature)!.ports.push(port)
  }
  return Array.from(packed.values(), ({ subset, ports }) => withPorts(subset, ports))
}

function byKey(a: Listing, b: Listing): number {
  return compareText(a.key, b.key)
}

/** The addresses of sorted listings, once each. */
function subsetOf(listings: readonly Listing[]): PackedSubset {
  const subset: PackedSubset = {}
  for (let i = 0; i < listings.length;) {
    const { key, address } = listings[i]!
    let ready = true
    for (; i < listings.length && listings[i]!.key === key; i++) ready &&= listings[i]!.ready
    if (ready) (subset.addresses ??= []).push(address)
    else (subset.notReadyAddresses ??= []).push(address)
  }
  return subset
}

function keysOf(addresses: readonly EndpointAddress[] = []): string {
  return JSON.stringify(addresses.map(({ ip, targetRef }) => addressKey(ip, targetRef)))
}

function withPorts(subset: PackedSubset, ports: readonly EndpointPort[]): PackedSubset {
  if (ports.length === 1) subset.ports = [asStored(ports[0]!)]
  else if (ports.length > 1) {
    const distinct = new Map(ports.map((port) => [portKey(port), port]))
    subset.ports = [...distinct.keys()].sort().map((key) => asStored(distinct.get(key)!))
  }
  return subset
}

function asStored({ name, port, protocol, appProtocol }: EndpointPort): EndpointPort {
  const stored = name ? { name, port, protocol: protocol || 'TCP' } : { port, protocol: protocol || 'TCP' }
  return appProtocol ? { ...stored, appProtocol } : stored
}
