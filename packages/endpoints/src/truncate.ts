import { type PackedSubset, repackSubsets } from './subsets.ts'

const capacity = 1000

/**
 * Cuts repacked subsets down to the addresses that one Endpoints holds. Ready addresses come first, and each subset
 * keeps a share in proportion to its size. Returns `subsets` itself when it fits.
 */
export function truncateSubsets(subsets: PackedSubset[]): PackedSubset[] {
  let ready = 0
  let notReady = 0
  for (const { addresses, notReadyAddresses } of subsets) {
    ready += addresses?.length ?? 0
    notReady += notReadyAddresses?.length ?? 0
  }
  if (ready + notReady <= capacity) return subsets

  const cutReady = proportionalLimit(Math.min(ready, capacity), ready)
  const cutNotReady = proportionalLimit(Math.max(0, capacity - ready), notReady)
  const cut = subsets.map(({ addresses, notReadyAddresses, ports }) => ({
    addresses: addresses && cutReady(addresses),
    notReadyAddresses: notReadyAddresses && cutNotReady(notReadyAddresses),
    ports,
  }))
  // A cut can empty a subset, which the server refuses, or make two of them alike.
  if (cut.length > 1) return repackSubsets(cut)
  return cut.map((only) => (only.notReadyAddresses?.length ? only : { ...only, notReadyAddresses: undefined }))
}

/**
 * Returns a function that cuts each list to its share of `budget`, where all hold `total` items. Rounding up favours
 * the earlier lists.
 */
function proportionalLimit(budget: number, total: number): <T>(list: T[]) => T[] {
  let remaining = budget
  return (list) => {
    const kept = list.slice(0, Math.min(Math.ceil((list.length * budget) / total), remaining))
    remaining -= kept.length
    return kept
  }
}
