import { addAbortSignal } from 'node:stream'
import { type Clock, UnavailableError } from '@reconcilekit/core'
import { Deadlines, LinkedList } from '@reconcilekit/core/internal'
import type { Exchange } from './http/protocols.ts'

/** The calls of one client that are under way. */
export class Calls {
  readonly #clock: Clock
  readonly #usualTimeoutMs: number
  readonly #running = new LinkedList<Call>()
  /** For the calls with the usual timeout. A timer for each would cost more. */
  readonly #deadlines: Deadlines<Call>

  constructor(clock: Clock, usualTimeoutMs: number) {
    this.#clock = clock
    this.#usualTimeoutMs = usualTimeoutMs
    this.#deadlines = new Deadlines(clock, usualTimeoutMs, (call) => call.timeOut(usualTimeoutMs))
  }

  all(): Call[] {
    return this.#running.items()
  }

  /** Holds a call, and times it, until the function returned is called. */
  add(call: Call, timeoutMs: number): () => void {
    const link = this.#running.add(call)
    const deadline = timeoutMs === this.#usualTimeoutMs ? this.#deadlines.start(call) : undefined
    const cancelTimer = deadline ? undefined : this.#clock.setTimer(timeoutMs, () => call.timeOut(timeoutMs))
    return () => {
      cancelTimer?.()
      this.#deadlines.cancel(deadline)
      // An idle client must not keep the process alive.
      if (this.#running.remove(link) && this.#running.size === 0) this.#deadlines.clear()
    }
  }
}

/**
 * One call's lifetime: it aborts when its time is up, or with its caller's signal. Unlike `timeLimit` it makes a signal
 * only when asked for one, since most calls wait for nothing but their request, and signals are costly in Node.
 */
export class Call {
  /** A write has been sent, and the server has not refused it. */
  mayHaveWritten = false
  /** The request in flight, which an abort destroys. */
  exchange: Exchange | undefined
  aborted: { readonly reason: unknown } | undefined
  /** Such as `create Pod default/web-0`. */
  readonly what: string
  /** Frees the timer and the listener, without aborting. */
  readonly end: () => void
  #controller: AbortController | undefined

  constructor(calls: Calls, what: string, timeoutMs: number, signal: AbortSignal | undefined) {
    const leave = calls.add(this, timeoutMs)
    const abortWithCaller = (): void => this.abort(signal!.reason)
    const end = (): void => {
      leave()
      signal?.removeEventListener('abort', abortWithCaller)
    }
    this.what = what
    this.end = end
    // Not `onAbort`: a reconcile's signal usually has this one listener, for which a list costs more than it saves.
    if (signal?.aborted) abortWithCaller()
    else signal?.addEventListener('abort', abortWithCaller)
  }

  get signal(): AbortSignal {
    this.#controller ??= new AbortController()
    if (this.aborted) this.#controller.abort(this.aborted.reason)
    return this.#controller.signal
  }

  throwIfAborted(): void {
    if (this.aborted) throw this.aborted.reason
  }

  timeOut(afterMs: number): void {
    const message = `Cannot ${this.what}: it did not end within ${afterMs / 1000} s`
    this.abort(new UnavailableError(message, { unreachable: true, mayHaveWritten: this.mayHaveWritten }))
  }

  abort(reason: unknown): void {
    if (this.aborted) return
    this.aborted = { reason }
    this.end()
    this.#controller?.abort(reason)
    // Unlike `destroy`, this resets an HTTP/2 stream as cancelled, and not as broken.
    if (this.exchange) addAbortSignal(this.signal, this.exchange)
  }
}
