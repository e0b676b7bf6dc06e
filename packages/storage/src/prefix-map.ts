/** Items filed under prefixes. Finding those for a key costs one look-up for each length that a prefix has. */
export class PrefixMap<Item> {
  readonly #byLength = new Map<number, Map<string, Set<Item>>>()

  add(prefix: string, item: Item): void {
    const byPrefix = this.#byLength.get(prefix.length) ?? new Map<string, Set<Item>>()
    this.#byLength.set(prefix.length, byPrefix.set(prefix, (byPrefix.get(prefix) ?? new Set()).add(item)))
  }

  delete(prefix: string, item: Item): void {
    const byPrefix = this.#byLength.get(prefix.length)
    const items = byPrefix?.get(prefix)
    if (items?.delete(item) && items.size === 0) byPrefix!.delete(prefix)
    if (byPrefix?.size === 0) this.#byLength.delete(prefix.length)
  }

  /** Visits the items under the prefixes of `key`, or all of them. */
  forEach(key: string | undefined, visit: (item: Item) => void): void {
    this.#byLength.forEach((byPrefix, length) => {
      if (key !== undefined) byPrefix.get(key.slice(0, length))?.forEach(visit)
      else for (const items of byPrefix.values()) items.forEach(visit)
    })
  }
}
