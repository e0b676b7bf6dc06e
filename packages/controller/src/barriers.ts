import type { Clock } from '@reconcilekit/core'
import type { AnyInformer } from './cache.ts'
import type { Expectation } from './expectations.ts'

/** How long a watch may take to deliver a write before the cache is listed again. */
const deadlineMs = 5000

interface Barrier {
  readonly unmet: Set<Expectation>
  /** The informers that are already listing on this barrier's behalf. */
  readonly refreshing: Set<AnyInformer>
  readonly cancelDeadline: () => void
  readonly onLift: () => void
}

/** Keeps each key of one controller back until the caches have seen its writes. */
export class Barriers {
  readonly #clock: Clock
  readonly #byKey = new Map<string, Barrier>()
  readonly #waiting = new Map<AnyInformer, Map<Expectation, string>>()

  constructor(clock: Clock) {
    this.#clock = clock
  }

  /** Calls `onLift` once every expectation is met, or its informer has been refreshed. That may be at once. */
  raise(key: string, expectations: readonly Expectation[], onLift: () => void): void {
    const unmet = new Set(expectations.filter(({ isMet }) => !isMet?.()))
    if (unmet.size === 0) return onLift()

    const cancelDeadline = this.#clock.setTimer(deadlineMs, () => this.#refresh(key, unmet))
    this.#byKey.set(key, { unmet, refreshing: new Set(), cancelDeadline, onLift })
    for (const expectation of unmet) {
      const waiting = this.#waiting.get(expectation.informer) ?? new Map<Expectation, string>()
      this.#waiting.set(expectation.informer, waiting.set(expectation, key))
    }
    const unknowable = [...unmet].filter(({ isMet }) => !isMet)
    this.#refresh(key, unknowable)
  }

  /** To be called when an informer has moved on. */
  check(informer: AnyInformer): void {
    for (const [expectation, key] of this.#waiting.get(informer) ?? []) {
      if (expectation.isMet?.()) this.#meet(key, expectation)
    }
  }

  /** Stops waiting for versions, which a restored store may never reach. */
  expireAll(): void {
    for (const [key, { unmet }] of this.#byKey) this.#refresh(key, unmet)
  }

  /** The objects whose writes a key is waiting to see. */
  awaitedBy(key: string): string[] {
    return [...new Set([...(this.#byKey.get(key)?.unmet ?? [])].map(({ description }) => description))]
  }

  /** Forgets every barrier without lifting it. */
  close(): void {
    for (const { cancelDeadline } of this.#byKey.values()) cancelDeadline()
    this.#byKey.clear()
    this.#waiting.clear()
  }

  #refresh(key: string, expectations: Iterable<Expectation>): void {
    const { unmet, refreshing } = this.#byKey.get(key)!
    for (const { informer } of expectations) {
      if (refreshing.has(informer)) continue
      refreshing.add(informer)
      informer.refresh().then(
        () => unmet.forEach((expectation) => expectation.informer === informer && this.#meet(key, expectation)),
        // It rejects only when the informer stops, and by then so has the controller.
        () => {},
      )
    }
  }

  #meet(key: string, expectation: Expectation): void {
    const barrier = this.#byKey.get(key)
    if (!barrier?.unmet.delete(expectation)) return
    this.#waiting.get(expectation.informer)?.delete(expectation)
    if (barrier.unmet.size > 0) return
    barrier.cancelDeadline()
    this.#byKey.delete(key)
    barrier.onLift()
  }
}
