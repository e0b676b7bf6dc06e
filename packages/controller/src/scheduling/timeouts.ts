import type { Clock } from '@reconcilekit/core'
import { Deadlines, onAbort } from '@reconcilekit/core/internal'
import { TimeoutError } from '../api/errors.ts'
import type { ControllerHealth } from '../api/health.ts'
import type { Emit } from '../api/observer.ts'
import type { Reconcile } from '../reconcile/reconcile.ts'

/** How long a reconcile may take to notice its timeout before it counts as stuck. */
const graceMs = 5000

/** The time limit of a reconcile that has waited for a rate limiter. */
interface Extension {
  /** How many of its calls are waiting, and since when one has been. */
  waits: number
  since: number
  cancelTimer?: () => void
}

/** Times the reconciles of one controller that are under way, and aborts them. */
export class Timeouts {
  readonly #clock: Clock
  readonly #timeoutMs: number
  readonly #running: Deadlines<Reconcile>
  /** Those that have timed out, until they count as stuck. */
  readonly #graces: Deadlines<Reconcile>
  /** Those that are no longer in `#running`, since they do not expire in the order of their starts. */
  readonly #extended = new Map<Reconcile, Extension>()
  readonly #expire: (reconcile: Reconcile) => void
  readonly #overdue = new Set<Reconcile>()
  /** The signals that abort reconciles, and how to stop listening to each. */
  readonly #listening = new Map<AbortSignal, () => void>()

  constructor(clock: Clock, timeoutMs: number, emit: Emit) {
    const timeoutError = (): Error => new TimeoutError(`The reconcile took longer than ${timeoutMs} ms`)
    this.#clock = clock
    this.#timeoutMs = timeoutMs
    const expire = (reconcile: Reconcile): void => {
      this.#extended.delete(reconcile)
      this.#overdue.add(reconcile)
      reconcile.deadline = this.#graces.start(reconcile)
      reconcile.abort(timeoutError())
    }
    this.#expire = expire
    this.#running = new Deadlines(clock, timeoutMs, expire)
    this.#graces = new Deadlines(clock, graceMs, ({ info }) =>
      emit({ type: 'reconcileStuck', reconcile: info, error: timeoutError() }),
    )
  }

  /** Aborts the reconcile at its timeout, when its key is lost, or with `stop`, which is the same for all. */
  start(reconcile: Reconcile, stop?: AbortSignal): void {
    reconcile.deadline = this.#running.start(reconcile, (reconcile.startedAt = this.#clock.monotonic()))
    const { lost } = reconcile.guard
    if (stop && !this.#listening.has(stop)) this.#abortOn(stop, () => true)
    if (lost && !this.#listening.has(lost)) this.#abortOn(lost, ({ guard }) => guard.lost === lost)
  }

  /** Stops the reconcile's time, until the function returned has been called for each of its waits. */
  suspend(reconcile: Reconcile): () => void {
    if (this.#overdue.has(reconcile)) return () => {}
    const extension = this.#extended.get(reconcile) ?? { waits: 0, since: 0 }
    this.#running.cancel(reconcile.deadline)
    this.#extended.set(reconcile, extension)
    extension.cancelTimer?.()
    if (extension.waits++ === 0) extension.since = this.#clock.monotonic()
    return () => {
      if (--extension.waits > 0 || !this.#extended.has(reconcile)) return
      const now = this.#clock.monotonic()
      reconcile.startedAt += now - extension.since
      const leftMs = reconcile.startedAt + this.#timeoutMs - now
      extension.cancelTimer = this.#clock.setTimer(leftMs, () => this.#expire(reconcile))
    }
  }

  /** Returns how long the reconcile took, apart from its waits for a rate limiter. */
  end(reconcile: Reconcile): number {
    const isOverdue = reconcile.abortReason && this.#overdue.delete(reconcile)
    ;(isOverdue ? this.#graces : this.#running).cancel(reconcile.deadline)
    if (this.#extended.size > 0) {
      this.#extended.get(reconcile)?.cancelTimer?.()
      this.#extended.delete(reconcile)
    }
    return this.#clock.monotonic() - reconcile.startedAt
  }

  /** Oldest first. */
  running(): Reconcile[] {
    const all = [...this.#overdue, ...this.#extended.keys(), ...this.#running.subjects()]
    return this.#extended.size > 0 ? all.toSorted((a, b) => a.startedAt - b.startedAt) : all
  }

  close(): void {
    this.#running.clear()
    this.#graces.clear()
    for (const { cancelTimer } of this.#extended.values()) cancelTimer?.()
    for (const stopListening of this.#listening.values()) stopListening()
  }

  health(): Pick<ControllerHealth, 'runAgesMs' | 'stuck'> {
    const now = this.#clock.monotonic()
    const stuck = [...this.#overdue].filter(({ startedAt }) => now - startedAt >= this.#timeoutMs + graceMs)
    return {
      runAgesMs: this.running()
        .filter((one) => !this.#extended.get(one)?.waits)
        .map(({ startedAt }) => now - startedAt),
      stuck: stuck.map(({ info }) => info.key),
    }
  }

  #abortOn(signal: AbortSignal, applies: (reconcile: Reconcile) => boolean): void {
    const abort = (): void =>
      this.running()
        .filter(applies)
        .forEach((one) => one.abort(signal.reason))
    if (signal.aborted) return abort()
    this.#listening.set(
      signal,
      onAbort(signal, () => (this.#listening.delete(signal), abort())),
    )
  }
}
