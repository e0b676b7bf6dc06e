import type { Clock } from '@reconcilekit/core'
import type { RateLimit } from './api.ts'

/** The most work between two turns of the event loop. The count serves clocks that stand still meanwhile. */
const sliceMs = 10
const sliceRuns = 1000

/** Decides whether a run may start now: under the rate limit, and without starving the event loop. */
export class Throttle {
  readonly #clock: Clock
  readonly #onTurn: () => void
  readonly #intervalMs: number
  readonly #burstMs: number
  #nextStartAt = -Infinity
  #sliceEndsAt = 0
  #runsInSlice = 0

  /** @param onTurn Called when the event loop has turned after a start. */
  constructor(clock: Clock, rateLimit: RateLimit | undefined, onTurn: () => void) {
    this.#clock = clock
    this.#onTurn = onTurn
    this.#intervalMs = rateLimit ? 1000 / rateLimit.perSecond : 0
    this.#burstMs = rateLimit ? (rateLimit.burst - 1) * this.#intervalMs : 0
  }

  /** When the rate limit next allows a start. */
  get nextStartAt(): number {
    return this.#nextStartAt
  }

  allows(now: number): boolean {
    // Without the microsecond, rounding could cost a burst its last start.
    if (now + 0.001 < this.#nextStartAt) return false
    return this.#runsInSlice === 0 || (this.#runsInSlice < sliceRuns && now < this.#sliceEndsAt)
  }

  recordStart(now: number): void {
    this.#nextStartAt = Math.max(this.#nextStartAt, now - this.#burstMs) + this.#intervalMs
    if (this.#runsInSlice++ > 0) return
    this.#sliceEndsAt = now + sliceMs
    void this.#clock.yield().then(() => {
      this.#runsInSlice = 0
      this.#onTurn()
    })
  }
}
