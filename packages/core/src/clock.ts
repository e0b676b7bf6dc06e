import { setImmediate } from 'node:timers/promises'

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
}

/** Node runs a timer with a longer delay at once. */
const longestTimerMs = 2 ** 31 - 1

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic: () => performance.now(),
  setTimer(delayMs, callback) {
    let timer: NodeJS.Timeout
    const arm = (leftMs: number): void => {
      timer =
        leftMs > longestTimerMs
          ? setTimeout(arm, longestTimerMs, leftMs - longestTimerMs)
          : setTimeout(callback, Math.max(0, Math.ceil(leftMs)))
    }
    arm(delayMs)
    return () => clearTimeout(timer)
  },
  yield: () => setImmediate(),
}

/** Waits for `delayMs`, or until `signal` aborts. It never rejects: a loop checks its signal afterwards. */
export function sleep(clock: Clock, delayMs: number, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) return Promise.resolve()
  return new Promise((resolve) => {
    const wake = (): void => {
      cancel()
      signal?.removeEventListener('abort', wake)
      resolve()
    }
    const cancel = clock.setTimer(delayMs, wake)
    signal?.addEventListener('abort', wake)
  })
}
