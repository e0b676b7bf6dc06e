import type { Clock, Logger } from '@reconcilekit/core'

const windowMs = 60_000
const linesPerWindow = 5

/** Logs errors without flooding: an outage fails every key at once, and each of them again and again. */
export class ErrorLog {
  readonly #logger: Logger
  readonly #clock: Clock
  readonly #budgets = new Map<string, { since: number; lines: Set<string>; skipped: number }>()

  constructor(logger: Logger, clock: Clock) {
    this.#logger = logger
    this.#clock = clock
  }

  /** Logs a few distinct errors of each class a minute. The rest go to the debug level, and the next line counts them. */
  error(error: Error, fields: Record<string, unknown>, message: string): void {
    const now = this.#clock.monotonic()
    const id = `${message} ${error.name}`
    const budget = this.#budgets.get(id) ?? { since: now, lines: new Set(), skipped: 0 }
    this.#budgets.set(id, budget)
    if (now - budget.since >= windowMs) Object.assign(budget, { since: now, lines: new Set() })

    const line = JSON.stringify([fields.key, error.message])
    if (budget.lines.has(line) || budget.lines.size >= linesPerWindow) {
      budget.skipped++
      return this.#logger.debug({ ...fields, err: error }, message)
    }
    budget.lines.add(line)
    this.#logger.error({ ...fields, err: error, ...(budget.skipped > 0 && { similar: budget.skipped }) }, message)
    budget.skipped = 0
  }
}
