import { backoffMs, type Environment, sleep, toError } from '@reconcilekit/core'
import type { ErrorLog } from './error-log.ts'

const backoff = { baseMs: 500, maxMs: 15_000 }

/** Runs a user's source of keys until it returns, starting it again whenever it throws. */
export async function superviseSource(
  start: () => void | Promise<void>,
  log: ErrorLog,
  { clock, random }: Environment,
  signal: AbortSignal,
): Promise<void> {
  for (let failures = 1; !signal.aborted; failures++) {
    const startedAt = clock.monotonic()
    try {
      return await start()
    } catch (error) {
      if (signal.aborted) return
      if (clock.monotonic() - startedAt > backoff.maxMs) failures = 1
      log.error(toError(error), {}, 'The source of keys failed, and will be started again')
      await sleep(clock, backoffMs(backoff, failures, random), signal)
    }
  }
}
