export interface HeapNode {
  /** The lowest comes first. */
  readonly rank: number
  /** Where the node is in its heap, which alone writes this. */
  slot: number
}

/** A binary heap from which any node can be removed in logarithmic time. */
export class Heap<Node extends HeapNode> {
  readonly #nodes: Node[] = []

  get first(): Node | undefined {
    return this.#nodes[0]
  }

  add(node: Node): void {
    this.#rise(node, this.#nodes.length)
  }

  remove(node: Node): void {
    const nodes = this.#nodes
    const last = nodes.pop()!
    if (last === node) return
    // The gap sinks to a leaf, and the last node rises from there.
    let gap = node.slot
    for (let child = 2 * gap + 1; child < nodes.length; child = 2 * gap + 1) {
      if (child + 1 < nodes.length && nodes[child + 1]!.rank < nodes[child]!.rank) child++
      this.#put(nodes[child]!, gap)
      gap = child
    }
    this.#rise(last, gap)
  }

  #rise(node: Node, from: number): void {
    let slot = from
    while (slot > 0) {
      const above = (slot - 1) >> 1
      const parent = this.#nodes[above]!
      if (parent.rank <= node.rank) break
      this.#put(parent, slot)
      slot = above
    }
    this.#put(node, slot)
  }

  #put(node: Node, slot: number): void {
    this.#nodes[slot] = node
    node.slot = slot
  }
}
