// What a contender measures of itself.
import { setImmediate } from 'node:timers/promises'

export const megabyte = 1e6

/** Returns a function that gives the CPU seconds used since, on all threads. */
export function cpuMeter(): () => number {
  const start = process.cpuUsage()
  return () => {
    const { user, system } = process.cpuUsage(start)
    return (user + system) / 1e6
  }
}

/** The bytes that survive garbage collection, those of buffers included. */
export async function liveBytes(): Promise<number> {
  // Buffers are freed a turn after their collection.
  for (let pass = 0; pass < 2; pass++) {
    await setImmediate()
    gc!()
  }
  const { heapUsed, external } = process.memoryUsage()
  return heapUsed + external
}

/** Returns a function that stops it, and gives the longest gap between the ticks of a 1 ms timer. */
export function stallMeter(): () => number {
  let last = performance.now()
  let longestMs = 0
  const tick = (): number => {
    const now = performance.now()
    longestMs = Math.max(longestMs, now - last)
    last = now
    return longestMs
  }
  const timer = setInterval(tick, 1)
  return () => {
    clearInterval(timer)
    return tick()
  }
}
