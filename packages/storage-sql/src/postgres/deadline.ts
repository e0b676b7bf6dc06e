import { abortable, type Clock, onAbort, UnavailableError } from '@reconcilekit/core'
import { timeoutMs } from '../dialect.ts'

export const timedOut = 'Timeout'

/** Gives `work` a function that waits for a promise, until the time for all of it is up or `stop` aborts. */
export async function withDeadline<R>(
  clock: Clock,
  stop: AbortSignal,
  work: (inTime: <T>(promise: Promise<T>) => Promise<T>) => Promise<R>,
): Promise<R> {
  const over = new AbortController()
  const cancelTimer = clock.setTimer(timeoutMs, () => {
    const message = `PostgreSQL gave no connection or no answer within ${timeoutMs / 1000} s`
    over.abort(new UnavailableError(message, { reason: timedOut, unreachable: true }))
  })
  const stopListening = onAbort(stop, () => over.abort(new UnavailableError('The storage is closed')))
  try {
    return await work((promise) => abortable(promise, over.signal))
  } finally {
    cancelTimer()
    stopListening()
  }
}
