import { type Clock, systemClock, toError } from '@reconcilekit/core'
import { checkNumber } from '@reconcilekit/core/adapter'
import { onAbort, TokenBucket } from '@reconcilekit/core/internal'
import type { RateLimit } from './api.ts'
import { type Caller, findCaller, type HasCaller, type WorkerPool } from './caller.ts'
import { unqueued } from './fair-queue.ts'
import { retryAfterOf } from './outcomes.ts'
import { checkRateLimit } from './settings.ts'
import { type Slots, type Waiter, WaitingLine } from './waiting-line.ts'

export interface RateLimiterOptions {
  readonly perSecond: number
  /** How many calls may start together after a quiet time. @default 1 */
  readonly burst?: number
}

/** A reconcile's `ctx` or a handler's context. Other code passes its own signal and clock, or `{}`. */
export interface LimiterContext {
  readonly signal?: AbortSignal
  /** @default systemClock */
  readonly clock?: Clock
}

/** Limits calls to something outside, for all the keys, queues and controllers that share it. */
export interface RateLimiter {
  /**
   * Makes `call` when its turn has come. If that throws an error with `retryAfterMs`, the limiter pauses for everyone.
   * While a run waits here, its worker serves other keys, unless it is the only one, and its timeout stands still.
   * @throws what `call` throws, or the reason of a stop that ended the wait.
   */
  run<T>(context: LimiterContext, call: () => T | PromiseLike<T>): Promise<T>
  /** Starts no call for this long, as when an answer says that the quota is used up. It never shortens a pause. */
  pause(context: LimiterContext, durationMs: number): void
}

/** @throws RangeError or TypeError naming an option that is wrong. */
export function rateLimiter(options: RateLimiterOptions): RateLimiter {
  const limit = checkRateLimit('rateLimiter', { ...options, burst: options?.burst ?? 1 })
  // Times mean nothing on another clock. So a limiter can be a module's constant, and each simulated process has its own.
  const limiters = new WeakMap<Clock, Limiter>()
  const limiterOf = ({ clock }: Caller): Limiter => {
    if (!limiters.has(clock)) limiters.set(clock, new Limiter(limit, clock))
    return limiters.get(clock)!
  }

  return {
    async run(context, call) {
      const caller = callerOf(context)
      if (typeof call !== 'function') throw new TypeError('A rate limiter runs a function, such as () => fetch(url)')
      const limiter = limiterOf(caller)
      context.signal?.throwIfAborted()
      if (!limiter.pass(caller)) await limiter.wait(caller)
      try {
        return await call()
      } catch (error) {
        limiter.pause(retryAfterOf(toError(error)))
        throw error
      }
    },
    pause: (context, durationMs) =>
      limiterOf(callerOf(context)).pause(checkNumber('durationMs', durationMs, 'zero or more')),
  }
}

function callerOf(context: LimiterContext): Caller {
  if (typeof context !== 'object' || context === null) {
    throw new TypeError("A rate limiter's first argument is the reconcile's ctx, the handler's context, or {}")
  }
  const { signal, clock = systemClock } = context
  const caller = (context as Partial<HasCaller>)[findCaller]?.() ?? { run: {}, clock, signals: [], priority: 0 }
  return !signal || caller.signals.includes(signal) ? caller : { ...caller, signals: [...caller.signals, signal] }
}

/** The state of a rate limiter on one clock. */
class Limiter implements Slots {
  readonly #clock: Clock
  readonly #bucket: TokenBucket
  /** Callers without a pool share the line that is stored under the limiter itself. */
  readonly #lines = new WeakMap<WorkerPool | Limiter, WaitingLine>()
  readonly #runsUnderWay = new WeakSet<object>()
  #pausedUntil = -Infinity

  constructor(limit: RateLimit, clock: Clock) {
    this.#clock = clock
    this.#bucket = new TokenBucket(limit)
  }

  /** Takes a turn if that needs no wait. */
  pass(caller: Caller): boolean {
    if (!this.#lineOf(caller).empty || !this.#bucket.take(this.#clock.monotonic())) return false
    this.#runsUnderWay.add(caller.run)
    return true
  }

  wait(caller: Caller): Promise<void> {
    const { run, group, priority, signals } = caller
    const { promise, resolve, reject } = Promise.withResolvers<void>()
    const line = this.#lineOf(caller)
    const resume = caller.suspend?.()
    const end = (): void => {
      for (const stopListening of listening) stopListening()
      resume?.()
    }
    const proceed = (): void => {
      this.#runsUnderWay.add(run)
      end()
      resolve()
    }
    const cancel = (reason: unknown): void => {
      line.remove(waiter)
      end()
      caller.onCancel?.(reason)
      reject(reason)
    }
    const waiter: Waiter = { ...unqueued, group, priority, isUnderWay: this.#runsUnderWay.has(run), proceed }
    const stopped = signals.find(({ aborted }) => aborted)
    const listening = stopped ? [] : signals.map((signal) => onAbort(signal, () => cancel(signal.reason)))
    line.add(waiter)
    if (stopped && waiter.level) cancel(stopped.reason)
    return promise
  }

  pause(durationMs: number): void {
    if (durationMs <= 0) return
    this.#pausedUntil = Math.max(this.#pausedUntil, this.#clock.monotonic() + durationMs)
    // A burst at the end of the pause would only be refused again.
    this.#bucket.emptyUntil(this.#pausedUntil)
  }

  reserve(): number {
    const at = Math.max(this.#clock.monotonic(), this.#bucket.nextTokenAt)
    this.#bucket.take(at)
    return at
  }

  use(): boolean {
    const now = this.#clock.monotonic()
    if (now < this.#pausedUntil) return false
    this.#bucket.noteLateUse(now)
    return true
  }

  #lineOf({ pool }: Caller): WaitingLine {
    let line = this.#lines.get(pool ?? this)
    if (!line) this.#lines.set(pool ?? this, (line = new WaitingLine(this.#clock, this, pool)))
    return line
  }
}
