import type { Clock } from './clock.ts'
import { onAbort } from './signals.ts'

export interface TimeLimitOptions {
  readonly clock: Clock
  readonly timeoutMs: number
  /** Aborts the limit's signal too, with its own reason. */
  readonly signal?: AbortSignal
}

export interface TimeLimit {
  readonly signal: AbortSignal
  abort(this: void, reason?: unknown): void
  /** Frees the timer and the listener, without aborting. Call it when the work is over, however it ended. */
  end(this: void): void
}

/** A signal for one piece of work. When the time is up, it aborts with the error that `timeoutError` makes. */
export function timeLimit({ clock, timeoutMs, signal }: TimeLimitOptions, timeoutError: () => Error): TimeLimit {
  const limit = new AbortController()
  const stopListening = onAbort(signal, () => limit.abort(signal!.reason))
  const cancelTimer = clock.setTimer(timeoutMs, () => limit.abort(timeoutError()))
  return {
    signal: limit.signal,
    abort: (reason) => limit.abort(reason),
    end() {
      cancelTimer()
      stopListening()
    },
  }
}
