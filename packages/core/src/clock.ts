import { setImmediate } from 'node:timers/promises'
import { onAbort } from './signals.ts'

/** The only source of time in the library, so that tests and simulations can replace it. */
export interface Clock {
  /** Wall time in milliseconds since 1970. It can jump: use it for timestamps only. */
  now(): number
  /** Milliseconds from an arbitrary start. It never goes back. */
  monotonic(): number
  /** Calls `callback` once, after `delayMs`. Returns a function that cancels the call. */
  setTimer(delayMs: number, callback: () => void): () => void
  /** Lets waiting I/O run, between the steps of a long computation. */
  yield(): Promise<void>
  /** How many milliseconds the process has spent waiting for I/O or a timer. Without it, long work yields more often. */
  idle?(): number
}

/** Node runs a timer with a longer delay at once. */
const longestTimerMs = 2 ** 31 - 1

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic: () => performance.now(),
  setTimer(delayMs, callback) {
    if (!(delayMs > longestTimerMs)) {
      const timer = setTimeout(callback, Math.max(0, Math.ceil(delayMs)))
      return () => clearTimeout(timer)
    }
    let cancel = systemClock.setTimer(longestTimerMs, () => {
      cancel = systemClock.setTimer(delayMs - longestTimerMs, callback)
    })
    return () => cancel()
  },
  yield: () => setImmediate(),
  idle: () => performance.nodeTiming.idleTime,
}

/** Waits for `delayMs`, or until `signal` aborts. It never rejects: a loop checks its signal afterwards. */
export function sleep(clock: Clock, delayMs: number, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) return Promise.resolve()
  return new Promise((resolve) => {
    const wake = (): void => {
      cancel()
      stopListening()
      resolve()
    }
    const cancel = clock.setTimer(delayMs, wake)
    const stopListening = onAbort(signal, wake)
  })
}
