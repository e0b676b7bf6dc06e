import { TerminalError, toError } from '@reconcilekit/core'
import { backoffMs, FailureLog, TimeSlices, TokenBucket } from '@reconcilekit/core/internal'
import { setMaxListeners } from 'node:events'
import { inspect } from 'node:util'
import type { Failure, RunContext } from './api.ts'
import { type Caller, findCaller, type HasCaller, type WorkerPool } from './caller.ts'
import type { KeyStates, Run } from './key-states.ts'
import { requeueDelayOf, retryAfterOf } from './outcomes.ts'
import type { Settings } from './settings.ts'

const runOf = Symbol('run')

/** A handler's second argument. Its members are all its own, so that they survive `{ ...context }`. */
class HandlerContext<K> implements RunContext, HasCaller {
  readonly signal: AbortSignal
  readonly failures: number
  readonly waitedMs: number
  readonly [runOf]: Run<K>
  readonly [findCaller]: (this: HandlerContext<K>) => Caller

  constructor(run: Run<K>, signal: AbortSignal, caller: HandlerContext<K>[typeof findCaller]) {
    this.signal = signal
    this.failures = run.entry.failures
    this.waitedMs = run.startedAt - run.dueAt
    this[runOf] = run
    this[findCaller] = caller
  }
}

export interface Workers {
  /** Starts what can start. Returns when to call again, should nothing change before. */
  dispatch(): number
  abort(reason: Error): void
}

/** Runs the keys that are ready, and records each outcome in the key's state. */
export function createWorkers<K>(settings: Settings<K>, keys: KeyStates<K>, onChange: () => void): Workers {
  const { handle, onError, backoff, concurrency, mergeBy, clock, logger, random } = settings
  const rateLimit = settings.rateLimit && new TokenBucket(settings.rateLimit)
  const slices = new TimeSlices(clock)
  const failureLog = new FailureLog(settings)
  const aborter = new AbortController()
  const { signal } = aborter
  // Every running handler may listen to this one signal.
  setMaxListeners(0, signal)
  /** No run starts until the event loop has turned. */
  let isYielding = false
  /** For each run that waits for a rate limiter, how many of its calls do. */
  const waits = new Map<Run<K>, number>()
  /** What rate limiters want called when a worker is free, ahead of any new run. */
  const resuming: (() => void)[] = []
  const workerPool: WorkerPool = {
    whenFree(resume) {
      resuming.push(resume)
      resumeWaiting()
    },
  }

  function hasFreeWorker(): boolean {
    return keys.counts.running - keys.suspended < concurrency
  }

  function resumeWaiting(): void {
    while (resuming.length > 0 && hasFreeWorker()) resuming.shift()!()
  }

  function dispatch(): number {
    resumeWaiting()
    while (keys.ready && !isYielding && hasFreeWorker()) {
      const now = clock.monotonic()
      if (rateLimit?.hasToken(now) === false) return rateLimit.nextTokenAt
      void work(now)
      // A handler can free its worker before it first awaits, and `work` starts nothing while a call waits for one.
      resumeWaiting()
    }
    return Infinity
  }

  /** One worker, for as long as it finds keys. */
  async function work(now: number): Promise<void> {
    while (keys.ready && !isYielding && resuming.length === 0 && hasFreeWorker() && rateLimit?.take(now) !== false) {
      if (slices.step(now)) void yieldToIo()
      const run = keys.start(now)
      const key = mergeBy ? run.entry.value! : run.entry.key
      try {
        const delayMs = requeueDelayOf(await handle(key, new HandlerContext(run, signal, caller)))
        succeed(run, (now = clock.monotonic()), delayMs)
      } catch (thrown) {
        fail(run, key, toError(thrown))
        now = clock.monotonic()
      }
      onChange()
    }
  }

  function caller(this: HandlerContext<K>): Caller {
    const run = this[runOf]
    // At a limiter too, added keys go ahead of retries and requeues.
    const priority = run.reason === 'add' ? run.priority : -Number.MAX_VALUE
    const basics = { run, clock, signals: [signal], group: run.entry.group, priority }
    // One worker is how a user asks that runs never overlap.
    return concurrency === 1 ? basics : { ...basics, pool: workerPool, suspend: () => suspend(run) }
  }

  /** Lets another key have the run's worker, until the function returned has been called for each of its waits. */
  function suspend(run: Run<K>): () => void {
    if (run.hasEnded) return () => {}
    const count = waits.get(run) ?? 0
    waits.set(run, count + 1)
    if (count === 0) {
      keys.suspend(run, clock.monotonic())
      onChange()
    }
    return () => {
      const left = waits.get(run)
      if (left === 1) resume(run)
      else if (left) waits.set(run, left - 1)
    }
  }

  function resume(run: Run<K>): void {
    if (waits.delete(run)) keys.resume(run, clock.monotonic())
  }

  /** A handler can end while a call that it did not await is still waiting. */
  function end(run: Run<K>): void {
    run.hasEnded = true
    if (waits.size > 0) resume(run)
  }

  async function yieldToIo(): Promise<void> {
    isYielding = true
    await slices.next()
    isYielding = false
    onChange()
  }

  function succeed(run: Run<K>, now: number, delayMs: number | undefined): void {
    end(run)
    if (run.entry.failures > 0) {
      failureLog.clear(subjectOf(run.entry.key))
      keys.recover(run, now)
    }
    const rerun = delayMs === undefined ? undefined : ({ reason: 'requeue', delayMs } as const)
    keys.finish(run, now, rerun)
  }

  function fail(run: Run<K>, key: K, error: Error): void {
    end(run)
    const failures = ++run.entry.failures
    const delayMs = error instanceof TerminalError ? undefined : backoffMs(backoff, failures, random)
    const rerun = { reason: 'retry', delayMs, retryAfterMs: retryAfterOf(error) } as const
    const retryInMs = keys.finish(run, clock.monotonic(), rerun)
    void report(error, key, run.entry.key, { failures, retryInMs })
  }

  async function report(error: Error, key: K, id: K, failure: Failure): Promise<void> {
    try {
      if (onError) return await onError(error, key, failure)
      const subject = subjectOf(id)
      const fields = { err: error, key, ...failure, retryInMs: failure.retryInMs && Math.ceil(failure.retryInMs) }
      if (failure.retryInMs === undefined) {
        failureLog.clear(subject)
        logger.error(fields, 'The handler failed, and will not be retried')
      } else failureLog.report(fields, 'The handler failed, and will be retried', { subject, level: 'warn' })
    } catch (thrown) {
      logger.error({ err: toError(thrown), key }, 'onError failed')
    }
  }

  return { dispatch, abort: (reason) => aborter.abort(reason) }
}

function subjectOf(key: unknown): string {
  return typeof key === 'string' ? key : inspect(key)
}
