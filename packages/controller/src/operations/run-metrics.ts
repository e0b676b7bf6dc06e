import type { Counter, Histogram } from '@prometheus-io/client'
import { type Clock, TerminalError } from '@reconcilekit/core'
import type { Result } from '@reconcilekit/workqueue'
import type { RunInfo, RuntimeInfo, WriteInfo } from '../observer.ts'
import { TimeoutError } from '../run-timers.ts'
import type { Catalog } from './catalog.ts'

// Quantiles over Go and TypeScript controllers together need the very bounds that controller-runtime has.
const reconcileBuckets = [
  0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.25, 1.5, 1.75, 2,
  2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9, 10, 15, 20, 25, 30, 40, 50, 60,
]
// Go gets these by multiplying again and again, and its rounding errors are in the `le` labels.
const queueBuckets = [1e-8, 1e-7, 1e-6, 9.999999999999999e-6, 9.999999999999999e-5, 0.001, 0.01, 0.1, 1, 10, 100, 1000]

/** Counts and times runs and writes. */
export class RunMetrics {
  readonly #clock: Clock
  readonly #runs: Counter<string>
  readonly #errors: Counter<string>
  readonly #terminalErrors: Counter<string>
  readonly #timeouts: Counter<string>
  readonly #runTime: Histogram<string>
  readonly #adds: Counter<string>
  readonly #retries: Counter<string>
  readonly #waitTime: Histogram<string>
  readonly #workTime: Histogram<string>
  readonly #writes: Counter<string>

  constructor(catalog: Catalog, { runtime, clock }: RuntimeInfo) {
    const counter = (name: string, help: string, ...labels: string[]): Counter<string> =>
      catalog.counter({ name, help, labelNames: ['controller', ...labels] })
    const histogram = (name: string, help: string, buckets: number[], ...labels: string[]): Histogram<string> =>
      catalog.histogram({ name, help, buckets, labelNames: ['controller', ...labels] })

    this.#clock = clock
    this.#runs = counter('controller_runtime_reconcile_total', 'Runs that have ended', 'result')
    this.#errors = counter('controller_runtime_reconcile_errors_total', 'Runs that failed')
    this.#terminalErrors = counter('controller_runtime_terminal_reconcile_errors_total', 'Failures with no retry')
    this.#timeouts = counter('controller_runtime_reconcile_timeouts_total', 'Runs that outlasted their timeout')
    this.#runTime = histogram('controller_runtime_reconcile_time_seconds', 'How long runs took', reconcileBuckets)
    this.#adds = counter('workqueue_adds_total', 'Times that a key fell due', 'name')
    this.#retries = counter('workqueue_retries_total', 'Runs that ended in a retry or a requeue', 'name')
    this.#waitTime = histogram('workqueue_queue_duration_seconds', 'How long due keys waited', queueBuckets, 'name')
    this.#workTime = histogram('workqueue_work_duration_seconds', 'How long keys held a worker', queueBuckets, 'name')
    this.#writes = counter('reconcilekit_writes_total', 'Writes that runs sent to the store', 'kind', 'verb', 'result')

    // A rate misses the first increase of a series that does not start at zero.
    for (const { name: controller } of runtime.health().controllers) {
      for (const result of ['success', 'error', 'requeue_after']) this.#runs.inc({ controller, result }, 0)
      for (const one of [this.#errors, this.#terminalErrors, this.#timeouts]) one.inc({ controller }, 0)
      for (const one of [this.#adds, this.#retries]) one.inc({ controller, name: controller }, 0)
    }
  }

  queued(controller: string): void {
    this.#adds.inc({ controller, name: controller })
  }

  async aroundRun({ controller, trigger, waitedMs }: RunInfo, next: () => Promise<Result>): Promise<Result> {
    const queue = { controller, name: controller }
    // These keys fell due by the queue's own timer.
    if (trigger.type === 'retry' || trigger.type === 'requeue') this.#adds.inc(queue)
    this.#waitTime.observe(queue, waitedMs / 1000)
    const startedAt = this.#clock.monotonic()
    try {
      const result = await next()
      const requeues = result?.requeueAfterMs !== undefined
      this.#runs.inc({ controller, result: requeues ? 'requeue_after' : 'success' })
      if (requeues) this.#retries.inc(queue)
      return result
    } catch (error) {
      this.#runs.inc({ controller, result: 'error' })
      this.#errors.inc({ controller })
      if (error instanceof TerminalError) this.#terminalErrors.inc({ controller })
      else this.#retries.inc(queue)
      if (error instanceof TimeoutError) this.#timeouts.inc({ controller })
      throw error
    } finally {
      const seconds = (this.#clock.monotonic() - startedAt) / 1000
      this.#runTime.observe({ controller }, seconds)
      this.#workTime.observe(queue, seconds)
    }
  }

  async aroundWrite<T>({ run, kind, verb }: WriteInfo, next: () => Promise<T>): Promise<T> {
    let result = 'error'
    try {
      const response = await next()
      result = 'success'
      return response
    } finally {
      this.#writes.inc({ controller: run.controller, kind: kind.kind, verb, result })
    }
  }
}
