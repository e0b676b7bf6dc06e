import { abortable, type Clock, timeLimit, UnavailableError } from '@reconcilekit/core'
import { timeoutMs } from '../dialect.ts'

export const timedOut = 'Timeout'

/** Gives `work` a function that waits for a promise, until the time for all of it is up or `stop` aborts. */
export async function withDeadline<R>(
  clock: Clock,
  stop: AbortSignal,
  work: (inTime: <T>(promise: Promise<T>) => Promise<T>) => Promise<R>,
): Promise<R> {
  const { signal, end } = timeLimit({ clock, timeoutMs, signal: stop }, () => {
    const message = `PostgreSQL gave no connection or no answer within ${timeoutMs / 1000} s`
    return new UnavailableError(message, { reason: timedOut, unreachable: true })
  })
  try {
    return await work((promise) => abortable(promise, signal))
  } finally {
    end()
  }
}
