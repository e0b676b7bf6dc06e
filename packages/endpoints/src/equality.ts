// Whether stored content means the same as wanted content, whatever a server did to its order and defaults.
import { jsonEqual } from '@reconcilekit/core'
import type { EndpointAddress, EndpointSubset, SliceEndpoint } from './kinds.ts'
import { objectsIn } from './lists.ts'
import { type PackedSubset, repackSubsets } from './subsets.ts'

export function sameSubsets(stored: readonly EndpointSubset[] | null | undefined, wanted: PackedSubset[]): boolean {
  // Counting finds most changes cheaply. It also finds an address that is listed twice, which repacking would hide.
  const given = objectsIn(stored)
  if (countPairs(given, 'addresses') !== countPairs(wanted, 'addresses')) return false
  if (countPairs(given, 'notReadyAddresses') !== countPairs(wanted, 'notReadyAddresses')) return false
  if (jsonEqual(stored, wanted)) return true
  return sameItems(
    repackSubsets(stored),
    wanted,
    (a, b) =>
      jsonEqual(a.ports, b.ports) &&
      sameItems(a.addresses, b.addresses, samePod) &&
      sameItems(a.notReadyAddresses, b.notReadyAddresses, samePod),
  )
}

/** The number of pairs of an address and a port. */
function countPairs(subsets: readonly EndpointSubset[], list: 'addresses' | 'notReadyAddresses'): number {
  let pairs = 0
  for (let i = 0; i < subsets.length; i++) pairs += (subsets[i]![list]?.length ?? 0) * (subsets[i]!.ports?.length || 1)
  return pairs
}

export function sameEndpoint(a: SliceEndpoint, b: SliceEndpoint): boolean {
  return (
    a.conditions?.ready === b.conditions?.ready &&
    a.conditions?.serving === b.conditions?.serving &&
    a.conditions?.terminating === b.conditions?.terminating &&
    jsonEqual(a.addresses, b.addresses) &&
    samePod(a, b) &&
    (a.zone ?? '') === (b.zone ?? '') &&
    (a.hints === b.hints ||
      (jsonEqual(a.hints?.forZones ?? [], b.hints?.forZones ?? []) &&
        jsonEqual(a.hints?.forNodes ?? [], b.hints?.forNodes ?? [])))
  )
}

/** The target's `resourceVersion` does not count: it changes with everything that happens to a pod. */
function samePod(a: Partial<EndpointAddress>, b: Partial<EndpointAddress>): boolean {
  return (
    a.ip === b.ip &&
    (a.hostname ?? '') === (b.hostname ?? '') &&
    (a.nodeName ?? '') === (b.nodeName ?? '') &&
    a.targetRef?.uid === b.targetRef?.uid &&
    a.targetRef?.name === b.targetRef?.name &&
    a.targetRef?.namespace === b.targetRef?.namespace &&
    a.targetRef?.kind === b.targetRef?.kind
  )
}

export function sameItems<T>(a: readonly T[] = [], b: readonly T[] = [], same: (a: T, b: T) => boolean): boolean {
  return a.length === b.length && a.every((item, index) => same(item, b[index]!))
}
