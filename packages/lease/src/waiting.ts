import { abortable, type Clock, onAbort, sleep, UnavailableError } from '@reconcilekit/core'

/** Ends `call` after `timeoutMs` or when `signal` aborts, even if it ignores the signal that it is given. */
export async function withTimeout<T>(
  { clock, timeoutMs, signal }: { clock: Clock; timeoutMs: number; signal?: AbortSignal },
  what: string,
  call: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted()
  const limit = new AbortController()
  const stopListening = onAbort(signal, () => limit.abort(signal?.reason))
  const cancel = clock.setTimer(timeoutMs, () =>
    limit.abort(new UnavailableError(`${what} took over ${Math.round(timeoutMs)} ms`, { unreachable: true })),
  )
  try {
    return await abortable(call(limit.signal), limit.signal)
  } finally {
    cancel()
    stopListening()
  }
}

/** A sleep that can be cut short. A ring while nobody waits cuts the next wait short, so none is lost. */
export class Alarm {
  readonly #clock: Clock
  #bell = new AbortController()

  constructor(clock: Clock) {
    this.#clock = clock
  }

  readonly ring = (): void => this.#bell.abort('rung')

  async wait(delayMs: number, signal: AbortSignal): Promise<void> {
    const stopListening = onAbort(signal, this.ring)
    await sleep(this.#clock, Math.ceil(delayMs), this.#bell.signal)
    stopListening()
    if (this.#bell.signal.aborted) this.#bell = new AbortController()
  }
}
