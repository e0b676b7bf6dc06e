import { type Logger, toError } from '@reconcilekit/core'

/** Runs the steps of a loop that outlives their failures. A failure that repeats is a warning only once. */
export class Attempts {
  /** Why the latest step failed, if it did. */
  lastError: Error | undefined
  readonly #logger: Logger

  constructor(logger: Logger) {
    this.#logger = logger
  }

  /** Gives undefined when `step` fails. Being cut short by `signal` counts as no failure. */
  async make<T>(action: string, signal: AbortSignal | undefined, step: () => Promise<T>): Promise<T | undefined> {
    try {
      const result = await step()
      this.lastError = undefined
      return result
    } catch (thrown) {
      if (signal?.aborted) return undefined
      const err = toError(thrown)
      this.#logger[err.message === this.lastError?.message ? 'debug' : 'warn']({ err }, `Cannot ${action}`)
      this.lastError = err
      return undefined
    }
  }
}
