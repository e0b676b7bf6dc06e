import { Heap, type HeapNode } from '@reconcilekit/core/internal'

/** Nodes carry their own links, so that a place in the queue costs no allocation. */
export interface QueueNode<Self> {
  /** Must not change while the node is queued. */
  readonly priority: number
  /** Undefined unless the node is queued. */
  level: Level<Self> | undefined
  /** Neighbours in the level's circular list. */
  previous: Self | undefined
  next: Self | undefined
  /** Neighbours in order of arrival. */
  older: Self | undefined
  newer: Self | undefined
}

/** Nodes of one priority, in order of arrival. */
interface Level<Node> extends HeapNode {
  front: Node
}

/** How many times in a row the oldest node can be passed over. */
const maxPassedOver = 9

/** Serves by priority and then by arrival, except that the oldest node gets at least every tenth turn. */
export class PriorityQueue<Node extends QueueNode<Node>> {
  /** Most queues have one priority at a time, and keep emptying, which makes V8 rebuild a map. */
  #usualLevel: Level<Node> | undefined
  readonly #otherLevels = new Map<number, Level<Node>>()
  readonly #ranking = new Heap<Level<Node>>()
  #oldest: Node | undefined
  #newest: Node | undefined
  #passedOver = 0

  get empty(): boolean {
    return this.#oldest === undefined
  }

  /** Undefined when the queue is empty. */
  get highestPriority(): number | undefined {
    return this.#ranking.first?.front.priority
  }

  has(node: Node): boolean {
    return node.level !== undefined
  }

  add(node: Node): void {
    node.older = this.#newest
    if (this.#newest) this.#newest.newer = node
    else this.#oldest = node
    this.#newest = node
    this.#addToLevel(node)
  }

  remove(node: Node): void {
    const { older, newer } = node
    if (older) older.newer = newer
    else this.#oldest = newer
    if (newer) newer.older = older
    else this.#newest = older
    node.older = node.newer = undefined
    this.#removeFromLevel(node)
  }

  /** Moves a node to the back of another priority. It keeps its age. */
  move(node: Node & { priority: number }, priority: number): void {
    this.#removeFromLevel(node)
    node.priority = priority
    this.#addToLevel(node)
  }

  /** Removes the node whose turn it is. The queue must not be empty. */
  take(): Node {
    const node = this.#passedOver < maxPassedOver ? this.#ranking.first!.front : this.#oldest!
    this.#passedOver = node === this.#oldest ? 0 : this.#passedOver + 1
    this.remove(node)
    return node
  }

  #addToLevel(node: Node): void {
    let level = this.#usualLevel?.rank === 0 - node.priority ? this.#usualLevel : this.#otherLevels.get(node.priority)
    if (level) {
      const { front } = level
      node.previous = front.previous
      node.next = front
      front.previous!.next = node
      front.previous = node
    } else {
      node.previous = node.next = node
      level = { rank: 0 - node.priority, arrival: 0, index: 0, front: node }
      if (this.#usualLevel) this.#otherLevels.set(node.priority, level)
      else this.#usualLevel = level
      this.#ranking.add(level)
    }
    node.level = level
  }

  #removeFromLevel(node: Node): void {
    const level = node.level!
    if (node.next === node) {
      if (level === this.#usualLevel) this.#usualLevel = undefined
      else this.#otherLevels.delete(node.priority)
      this.#ranking.remove(level)
    } else {
      node.previous!.next = node.next
      node.next!.previous = node.previous
      if (level.front === node) level.front = node.next!
    }
    node.level = node.previous = node.next = undefined
  }
}
