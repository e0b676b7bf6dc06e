import type { Clock } from './clock.ts'

/** The most work between two turns of the event loop. The count serves clocks that stand still meanwhile. */
const sliceMs = 10
const sliceSteps = 1000
/** Steps that are further apart than this may have had a wait for I/O between them. */
const gapMs = 1

/** Cuts long work into slices, between which the event loop turns. */
export class TimeSlices {
  readonly #clock: Clock
  #endsAt: number
  #steps = 0
  #lastStepAt: number
  /** What `clock.idle` last gave. */
  #idleMs: number

  constructor(clock: Clock) {
    this.#clock = clock
    this.#lastStepAt = clock.monotonic()
    this.#endsAt = this.#lastStepAt + sliceMs
    this.#idleMs = clock.idle?.() ?? 0
  }

  /** Counts a step of work. After true, await `next()`. */
  step(now: number = this.#clock.monotonic()): boolean {
    if (now - this.#lastStepAt > gapMs) this.#noteWait(now)
    this.#lastStepAt = now
    return ++this.#steps >= sliceSteps || now >= this.#endsAt
  }

  async next(): Promise<void> {
    await this.#clock.yield()
    this.#steps = 0
    this.#lastStepAt = this.#clock.monotonic()
    this.#endsAt = this.#lastStepAt + sliceMs
    this.#idleMs = this.#clock.idle?.() ?? 0
  }

  async each<Item>(items: Iterable<Item>, visit: (item: Item) => Promise<void> | void): Promise<void> {
    for (const item of items) {
      const visiting = visit(item)
      if (visiting) await visiting
      if (this.step()) await this.next()
    }
  }

  /** If the event loop has waited since the last step, it has turned, and a new slice began when that wait ended. */
  #noteWait(now: number): void {
    const idleMs = this.#clock.idle?.() ?? 0
    if (idleMs === this.#idleMs) return
    this.#endsAt = Math.min(now, this.#lastStepAt + idleMs - this.#idleMs) + sliceMs
    this.#idleMs = idleMs
    this.#steps = 0
  }
}
