import type { Clock } from './clock.ts'
import { type Link, LinkedList } from './linked-list.ts'

interface Timed<T> {
  readonly subject: T
  readonly expiresAt: number
}

export type Deadline<T> = Link<Timed<T>>

/** Gives each of many things the same length of time. One timer serves them all, since they expire in order. */
export class Deadlines<T> {
  readonly #clock: Clock
  readonly #durationMs: number
  readonly #onExpiry: (subject: T) => void
  readonly #running = new LinkedList<Timed<T>>()
  #cancelTimer: (() => void) | undefined

  constructor(clock: Clock, durationMs: number, onExpiry: (subject: T) => void) {
    this.#clock = clock
    this.#durationMs = durationMs
    this.#onExpiry = onExpiry
  }

  start(subject: T, now: number = this.#clock.monotonic()): Deadline<T> {
    if (!this.#cancelTimer) this.#setTimer(this.#durationMs)
    return this.#running.add({ subject, expiresAt: now + this.#durationMs })
  }

  cancel(deadline: Deadline<T> | undefined): void {
    this.#running.remove(deadline)
  }

  /** Those whose time is running, oldest first. */
  subjects(): T[] {
    return this.#running.items().map(({ subject }) => subject)
  }

  /** Cancels them all, and the timer, which otherwise runs on for the next. */
  clear(): void {
    this.#running.clear()
    this.#cancelTimer?.()
    this.#cancelTimer = undefined
  }

  #setTimer(delayMs: number): void {
    this.#cancelTimer?.()
    this.#cancelTimer = this.#clock.setTimer(delayMs, () => this.#expire())
  }

  #expire(): void {
    this.#cancelTimer = undefined
    for (let first; (first = this.#running.first);) {
      const leftMs = first.item.expiresAt - this.#clock.monotonic()
      if (leftMs > 0) return this.#setTimer(leftMs)
      this.#running.remove(first)
      this.#onExpiry(first.item.subject)
    }
  }
}
