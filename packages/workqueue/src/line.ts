import { Heap, type HeapNode } from './heap.ts'

/** Members carry their own links, so that a place in line costs no allocation. */
export interface Member<Self> {
  /** Must not change while the member is in line. */
  readonly priority: number
  /** Undefined out of line. */
  level: Level<Self> | undefined
  /** Neighbours in the level's ring. */
  ahead: Self | undefined
  behind: Self | undefined
  /** Neighbours in order of arrival. */
  older: Self | undefined
  newer: Self | undefined
}

/** Members of one priority, in order of arrival. */
interface Level<M> extends HeapNode {
  front: M
}

/** How many times in a row the oldest member can be passed over. */
const patience = 9
/** Where every key has a priority of its own, a table of them all would cost more than the keys. */
const mostOpenLevels = 2048

/** Serves by priority and then by arrival, except that the oldest member gets at least every tenth turn. */
export class Line<M extends Member<M>> {
  /** The levels that newcomers join. A priority that is not here gets a new level, which ranks after its older ones. */
  readonly #openLevels = new Map<number, Level<M>>()
  readonly #ranking = new Heap<Level<M>>()
  #oldest: M | undefined
  #newest: M | undefined
  #passedOver = 0

  get empty(): boolean {
    return this.#oldest === undefined
  }

  has(member: M): boolean {
    return member.level !== undefined
  }

  join(member: M): void {
    member.older = this.#newest
    if (this.#newest) this.#newest.newer = member
    else this.#oldest = member
    this.#newest = member
    this.#joinLevel(member)
  }

  leave(member: M): void {
    const { older, newer } = member
    if (older) older.newer = newer
    else this.#oldest = newer
    if (newer) newer.older = older
    else this.#newest = older
    member.older = member.newer = undefined
    this.#leaveLevel(member)
  }

  /** Moves a member to the back of another priority. It keeps its age. */
  move(member: M & { priority: number }, priority: number): void {
    this.#leaveLevel(member)
    member.priority = priority
    this.#joinLevel(member)
  }

  /** Removes the member whose turn it is. The line must not be empty. */
  take(): M {
    const member = this.#passedOver < patience ? this.#ranking.first!.front : this.#oldest!
    this.#passedOver = member === this.#oldest ? 0 : this.#passedOver + 1
    this.leave(member)
    return member
  }

  #joinLevel(member: M): void {
    let level = this.#openLevels.get(member.priority)
    if (level) {
      const { front } = level
      member.ahead = front.ahead
      member.behind = front
      front.ahead!.behind = member
      front.ahead = member
    } else {
      member.ahead = member.behind = member
      level = { rank: 0 - member.priority, arrival: 0, removed: false, front: member }
      if (this.#openLevels.size === mostOpenLevels) this.#openLevels.clear()
      this.#openLevels.set(member.priority, level)
      this.#ranking.add(level)
    }
    member.level = level
  }

  #leaveLevel(member: M): void {
    const level = member.level!
    if (member.behind === member) {
      if (this.#openLevels.get(member.priority) === level) this.#openLevels.delete(member.priority)
      this.#ranking.remove(level)
    } else {
      member.ahead!.behind = member.behind
      member.behind!.ahead = member.ahead
      if (level.front === member) level.front = member.behind!
    }
    member.level = member.ahead = member.behind = undefined
  }
}
