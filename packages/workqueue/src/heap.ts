export interface HeapNode {
  /** The lowest comes first. */
  readonly rank: number
  // The heap alone writes these.
  arrival: number
  removed: boolean
}

const children = 4

/**
 * A heap from which any node can be removed. Equal ranks come out in order of arrival. A node is added only once.
 *
 * In a large heap, fetching nodes from memory would take most of the time. So ranks are compared in an array of their
 * own, and no node is told where it is: a removed one stays until it comes first, or until most are removed.
 */
export class Heap<Node extends HeapNode> {
  #nodes: Node[] = []
  #ranks: number[] = []
  #arrivals = 0
  #size = 0

  get first(): Node | undefined {
    return this.#nodes[0]
  }

  add(node: Node): void {
    node.arrival = this.#arrivals++
    this.#size++
    this.#insert(node)
  }

  remove(node: Node): void {
    node.removed = true
    this.#size--
    while (this.first?.removed) this.#dropFirst()
    if (this.#nodes.length > 2 * this.#size) this.#sweep()
  }

  #sweep(): void {
    const kept = this.#nodes.filter(({ removed }) => !removed)
    this.#nodes = []
    this.#ranks = []
    for (const node of kept) this.#insert(node)
  }

  #insert(node: Node): void {
    this.#ranks.push(node.rank)
    for (let slot = this.#nodes.push(node) - 1; slot > 0;) {
      const parent = Math.floor((slot - 1) / children)
      if (!this.#precedes(slot, parent)) return
      this.#swap(slot, parent)
      slot = parent
    }
  }

  #dropFirst(): void {
    this.#swap(0, this.#nodes.length - 1)
    this.#nodes.pop()
    this.#ranks.pop()
    for (let slot = 0; ;) {
      let least = slot
      const end = Math.min(this.#nodes.length, children * (slot + 1) + 1)
      for (let child = children * slot + 1; child < end; child++) if (this.#precedes(child, least)) least = child
      if (least === slot) return
      this.#swap(slot, least)
      slot = least
    }
  }

  #precedes(a: number, b: number): boolean {
    const difference = this.#ranks[a]! - this.#ranks[b]!
    return (difference || this.#nodes[a]!.arrival - this.#nodes[b]!.arrival) < 0
  }

  #swap(a: number, b: number): void {
    const nodes = this.#nodes
    const ranks = this.#ranks
    const node = nodes[a]!
    const rank = ranks[a]!
    nodes[a] = nodes[b]!
    ranks[a] = ranks[b]!
    nodes[b] = node
    ranks[b] = rank
  }
}
