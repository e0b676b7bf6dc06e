export interface HeapNode {
  /** The lowest comes first. */
  readonly rank: number
  // The heap alone writes these: where the node is, and when it came.
  slot: number
  arrival: number
}

const children = 4

/** A heap from which any node can be removed in logarithmic time. Equal ranks come out in order of arrival. */
export class Heap<Node extends HeapNode> {
  readonly #nodes: Node[] = []
  /** A copy of each slot's rank. In a large heap, fetching the nodes to compare them would take most of the time. */
  readonly #ranks: number[] = []
  #arrivals = 0

  get first(): Node | undefined {
    return this.#nodes[0]
  }

  add(node: Node): void {
    node.arrival = this.#arrivals++
    node.slot = this.#nodes.length
    this.#nodes.push(node)
    this.#ranks.push(node.rank)
    this.#rise(node.slot)
  }

  remove({ slot }: Node): void {
    const size = this.#nodes.length - 1
    this.#swap(slot, size)
    this.#nodes.pop()
    this.#ranks.pop()
    if (slot < size) this.#sink(this.#rise(slot))
  }

  #rise(from: number): number {
    let slot = from
    while (slot > 0) {
      const parent = Math.floor((slot - 1) / children)
      if (!this.#precedes(slot, parent)) break
      this.#swap(slot, parent)
      slot = parent
    }
    return slot
  }

  #sink(from: number): void {
    for (let slot = from; ;) {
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
    nodes[a].slot = a
    nodes[b] = node
    ranks[b] = rank
    node.slot = b
  }
}
