import { type Clock, timeLimit, type TimeLimit } from '@reconcilekit/core'
import type { ControllerHealth } from './health.ts'

/** How long a run may take to notice its timeout before it counts as stuck. */
const graceMs = 5000

/** The reason with which `ctx.signal` aborts when a run outlasts `timeoutMs`. */
export class TimeoutError extends Error {
  override readonly name = 'TimeoutError'
}

/** Times the runs of one controller that are under way, and aborts them. */
export class RunTimers {
  readonly #clock: Clock
  readonly #timeoutMs: number
  readonly #running = new Map<string, { readonly startedAt: number; readonly abort: TimeLimit['abort'] }>()

  constructor(clock: Clock, timeoutMs: number) {
    this.#clock = clock
    this.#timeoutMs = timeoutMs
  }

  /** Gives a run its signal, which aborts at the timeout or with `parent`. */
  start(key: string, parent: AbortSignal): { readonly signal: AbortSignal; stop(): void } {
    const { signal, abort, end } = timeLimit(
      { clock: this.#clock, timeoutMs: this.#timeoutMs, signal: parent },
      () => new TimeoutError(`The run took longer than ${this.#timeoutMs} ms`),
    )
    this.#running.set(key, { startedAt: this.#clock.monotonic(), abort })
    return {
      signal,
      stop: () => {
        end()
        this.#running.delete(key)
      },
    }
  }

  abortAll(reason: unknown): void {
    for (const { abort } of this.#running.values()) abort(reason)
  }

  ages(): Pick<ControllerHealth, 'runAgesMs' | 'stuck'> {
    const now = this.#clock.monotonic()
    const runs = Array.from(this.#running, ([key, { startedAt }]) => ({ key, ageMs: now - startedAt }))
    return {
      runAgesMs: runs.map(({ ageMs }) => ageMs),
      stuck: runs.filter(({ ageMs }) => ageMs >= this.#timeoutMs + graceMs).map(({ key }) => key),
    }
  }
}
