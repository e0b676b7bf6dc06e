import { type Clock, sleep } from '@reconcilekit/core'
import type { Health } from './health.ts'

export interface ConvergeOptions {
  readonly signal?: AbortSignal
  /** How often in a row a key or a cache may fail before the wait is given up. @default 8 */
  readonly maxFailures?: number
}

const pollMs = 10

/** Resolves when no work is left but runs that were asked for later. Rejects when only hopeless work is. */
export async function converge(
  health: () => Health,
  clock: Clock,
  { signal, maxFailures = 8 }: ConvergeOptions,
): Promise<void> {
  for (; ; await sleep(clock, pollMs, signal)) {
    signal?.throwIfAborted()
    const { ready, live, caches, controllers, problems } = health()
    const isQuiet = ready && controllers.every((one) => one.started && one.waiting + one.running + one.held === 0)
    const failing = controllers.flatMap((one) => one.failing)
    if (isQuiet && failing.length === 0) return

    const keysAreHopeless = isQuiet && failing.every(({ willRetry, failures }) => !willRetry || failures >= maxFailures)
    if (!live || keysAreHopeless || caches.some(({ failures }) => failures >= maxFailures)) {
      throw new Error(`Did not converge. ${problems.join('. ')}`)
    }
  }
}
