import { AlreadyExistsError, type Clock, ConflictError, type Logger } from '@reconcilekit/core'
import { ErrorLog } from './error-log.ts'

/** A key whose last run failed. */
export interface FailingKey {
  readonly key: string
  readonly error: Error
  /** In a row. */
  readonly failures: number
  /** False after a TerminalError. */
  readonly willRetry: boolean
}

/** Losing a race to another writer is routine, until it has happened this often in a row. */
const routineConflicts = 5

/** The failing keys of one controller. Each cause is logged when it first appears, not at every retry. */
export class Failures {
  readonly log: ErrorLog
  readonly #logger: Logger
  readonly #byKey = new Map<string, FailingKey & { readonly reported: string | undefined }>()

  constructor(logger: Logger, clock: Clock) {
    this.#logger = logger
    this.log = new ErrorLog(logger, clock)
  }

  add(
    key: string,
    error: Error,
    { failures, retryInMs }: { readonly failures: number; readonly retryInMs?: number },
    context: Record<string, unknown>,
  ): void {
    const willRetry = retryInMs !== undefined
    const fields = { ...context, failures, retryInMs: willRetry ? Math.round(retryInMs) : undefined }
    const message = willRetry ? 'Reconcile failed' : 'Reconcile failed, and waits for a change'
    const isRoutine =
      failures < routineConflicts && (error instanceof ConflictError || error instanceof AlreadyExistsError)

    let reported = this.#byKey.get(key)?.reported
    if (isRoutine || reported === error.message) {
      this.#logger.debug({ ...fields, err: error }, message)
    } else {
      this.log.error(error, fields, message)
      reported = error.message
    }
    this.#byKey.set(key, { key, error, failures, willRetry, reported })
  }

  clear(key: string): void {
    this.#byKey.delete(key)
  }

  of(key: string): FailingKey | undefined {
    return this.#byKey.get(key)
  }

  all(): FailingKey[] {
    return [...this.#byKey.values()]
  }
}
