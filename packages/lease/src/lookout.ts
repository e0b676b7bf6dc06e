import { ForbiddenError } from '@reconcilekit/core'
import { Alarm } from './alarm.ts'
import type { ElectionSettings } from './election-options.ts'
import { Lease } from './lease.ts'

/** A standby's wait between reads. A watch cuts it short where one is allowed, but nothing depends on that. */
export class Lookout {
  readonly #settings: ElectionSettings
  readonly #alarm: Alarm
  readonly #closed = new AbortController()
  #watching: Promise<void> | undefined
  #nextWatchAt = -Infinity

  constructor(settings: ElectionSettings) {
    this.#settings = settings
    this.#alarm = new Alarm(settings.clock)
  }

  /** Waits for `delayMs`, or until the Lease has moved on from `version`. */
  wait(delayMs: number, version: string | undefined, signal: AbortSignal): Promise<void> {
    if (version !== undefined && !signal.aborted && this.#settings.clock.monotonic() >= this.#nextWatchAt) {
      this.#watching ??= this.#watch(version).finally(() => (this.#watching = undefined))
    }
    return this.#alarm.wait(delayMs, signal)
  }

  async close(): Promise<void> {
    this.#closed.abort()
    await this.#watching
  }

  async #watch(after: string): Promise<void> {
    const { storage, ref, clock, logger, retryPeriodMs } = this.#settings
    const filter = { namespace: ref.namespace, fields: `metadata.name=${ref.name}` }
    this.#nextWatchAt = clock.monotonic() + retryPeriodMs
    try {
      for await (const event of storage.watch(Lease, { ...filter, after, signal: this.#closed.signal })) {
        if (event.type !== 'bookmark') this.#alarm.ring()
      }
    } catch (error) {
      logger.debug({ err: error }, 'Cannot watch the Lease; polling it')
      if (error instanceof ForbiddenError) this.#nextWatchAt = clock.monotonic() + 300_000
    }
  }
}
