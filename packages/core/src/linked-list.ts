/** An item's place in a list. */
export interface Link<T> {
  readonly item: T
  // The list alone writes these. Both are undefined once it is removed.
  previous: Link<T> | undefined
  next: Link<T> | undefined
}

/**
 * Items that come and go all the time, oldest first. A `Set` would do, but V8 rebuilds one whenever it empties or has
 * had a few deletions, and each discarded table keeps its items alive until a full garbage collection.
 */
export class LinkedList<T> {
  size = 0
  /** Stands before the first link and after the last. */
  readonly #ends: Link<T> = { item: undefined as T, previous: undefined, next: undefined }

  constructor() {
    this.#ends.previous = this.#ends.next = this.#ends
  }

  get first(): Link<T> | undefined {
    return this.size > 0 ? this.#ends.next : undefined
  }

  add(item: T): Link<T> {
    const last = this.#ends.previous!
    this.size++
    return (last.next = this.#ends.previous = { item, previous: last, next: this.#ends })
  }

  /** Returns false for a link that was removed before. */
  remove(link: Link<T> | undefined): boolean {
    if (!link?.next) return false
    link.previous!.next = link.next
    link.next.previous = link.previous
    link.previous = link.next = undefined
    this.size--
    return true
  }

  /** A copy, so the list may change while it is gone through. */
  items(): T[] {
    const items: T[] = []
    for (let link = this.#ends.next!; link !== this.#ends; link = link.next!) items.push(link.item)
    return items
  }

  clear(): void {
    while (this.remove(this.first));
  }
}
