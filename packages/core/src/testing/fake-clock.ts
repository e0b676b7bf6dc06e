import { setImmediate } from 'node:timers/promises'
import type { Clock } from '../clock.ts'
import { checkNumber } from '../options.ts'

/** A clock that moves only when told to. */
export interface FakeClock extends Clock {
  /**
   * Moves time on, firing timers in order. Pending promise callbacks run before and after each timer, so
   * `advance(0)` lets everything that needs no time finish.
   */
  advance(durationMs: number): Promise<void>
  /** Moves wall time alone, as a time service would. */
  jump(offsetMs: number): void
  /** How many timers are waiting. */
  readonly timers: number
  /** How long until the next timer fires; undefined when there is none. */
  readonly nextTimerInMs: number | undefined
}

interface Timer {
  readonly dueAt: number
  readonly callback: () => void
}

/** @param startMs The wall time to start at. The default is the start of 2026. */
export function fakeClock(startMs: number = Date.UTC(2026, 0, 1)): FakeClock {
  let elapsedMs = 0
  let wallOffsetMs = startMs
  // The next to fire is last; of equal times, the one set first.
  const timers: Timer[] = []

  return {
    now: () => Math.floor(wallOffsetMs + elapsedMs),
    monotonic: () => elapsedMs,
    yield: () => Promise.resolve(),
    setTimer(delayMs, callback) {
      const timer = { dueAt: elapsedMs + Math.max(0, delayMs), callback }
      timers.splice(timers.findLastIndex(({ dueAt }) => dueAt > timer.dueAt) + 1, 0, timer)
      return () => {
        const index = timers.lastIndexOf(timer)
        if (index >= 0) timers.splice(index, 1)
      }
    },
    async advance(durationMs) {
      const endMs = elapsedMs + checkNumber('durationMs', durationMs, 'zero or more')
      await setImmediate()
      for (let timer = timers.at(-1); timer && timer.dueAt <= endMs; timer = timers.at(-1)) {
        timers.pop()
        elapsedMs = Math.max(elapsedMs, timer.dueAt)
        timer.callback()
        await setImmediate()
      }
      elapsedMs = Math.max(elapsedMs, endMs)
    },
    jump(offsetMs) {
      wallOffsetMs += offsetMs
    },
    get timers() {
      return timers.length
    },
    get nextTimerInMs() {
      const next = timers.at(-1)
      return next && next.dueAt - elapsedMs
    },
  }
}
