import type { Clock } from '@reconcilekit/core'

export interface ProcessClock extends Clock {
  skewMs: number
  /** Holds back every timer for this long, as if the process were suspended. */
  pause(durationMs: number): void
}

/** One process's view of a shared clock, with its own wall time and its own monotonic origin. */
export function processClock(shared: Clock, skewMs = 0): ProcessClock {
  const originMs = Math.abs(skewMs)
  let resumesAt = 0
  return {
    skewMs,
    now() {
      return shared.now() + this.skewMs
    },
    monotonic: () => shared.monotonic() + originMs,
    yield: () => shared.yield(),
    setTimer(delayMs, callback) {
      const fire = () => {
        const leftMs = resumesAt - shared.monotonic()
        if (leftMs > 0) cancel = shared.setTimer(Math.ceil(leftMs), fire)
        else callback()
      }
      let cancel = shared.setTimer(delayMs, fire)
      return () => cancel()
    },
    pause(durationMs) {
      resumesAt = shared.monotonic() + durationMs
    },
  }
}
