import type { EndpointAddress, EndpointPort, EndpointSubset, TargetRef } from './kinds.ts'
import { compareText, objectsIn } from './lists.ts'
import { portKey } from './ports.ts'

/** A subset without empty lists. */
export interface PackedSubset {
  addresses?: EndpointAddress[]
  notReadyAddresses?: EndpointAddress[]
  ports?: EndpointPort[]
}

interface Entry {
  readonly key: string
  readonly address: EndpointAddress
  rank: number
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
  const entries = new Map<string, Entry>()
  const byPort = new Map<string, { port: EndpointPort | undefined; readiness: Map<Entry, boolean> }>()
  const entryOf = (address: EndpointAddress): Entry => {
    const key = addressKey(address.ip, address.targetRef)
    let entry = entries.get(key)
    if (!entry) entries.set(key, (entry = { key, address, rank: 0 }))
    return entry
  }

  for (const subset of objectsIn(subsets)) {
    const ready = objectsIn(subset.addresses).map(entryOf)
    const notReady = objectsIn(subset.notReadyAddresses).map(entryOf)
    if (ready.length + notReady.length === 0) continue
    const ports = objectsIn(subset.ports)
    for (const port of ports.length > 0 ? ports : [undefined]) {
      const key = port ? portKey(port) : ''
      let group = byPort.get(key)
      if (!group) byPort.set(key, (group = { port, readiness: new Map() }))
      for (const entry of ready) if (!group.readiness.has(entry)) group.readiness.set(entry, true)
      for (const entry of notReady) group.readiness.set(entry, false)
    }
  }

  const sorted = [...entries.values()].sort((a, b) => compareText(a.key, b.key))
  sorted.forEach((entry, rank) => (entry.rank = rank))
  const packed = new Map<string, PackedSubset>()
  for (const key of [...byPort.keys()].sort()) {
    const { port, readiness } = byPort.get(key)!
    // One number stands for an address and its readiness, so that collections are cheap to sort and compare.
    const codes = new Uint32Array(readiness.size)
    let filled = 0
    readiness.forEach((ready, { rank }) => (codes[filled++] = rank * 2 + (ready ? 0 : 1)))
    codes.sort()
    const signature = byPort.size > 1 ? codes.join() : ''
    let subset = packed.get(signature)
    if (!subset) {
      packed.set(signature, (subset = {}))
      for (const code of codes) {
        const list = code % 2 === 0 ? (subset.addresses ??= []) : (subset.notReadyAddresses ??= [])
        list.push(sorted[code >> 1]!.address)
      }
    }
    if (port) (subset.ports ??= []).push(asStored(port))
  }
  return [...packed.values()]
}

function asStored({ name, port, protocol, appProtocol }: EndpointPort): EndpointPort {
  return { ...(name && { name }), port, protocol: protocol || 'TCP', ...(appProtocol && { appProtocol }) }
}
