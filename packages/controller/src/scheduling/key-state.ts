import type { Clock } from '@reconcilekit/core'
import type { Trigger } from '../api/explanation.ts'
import type { FailingKey } from '../api/health.ts'
import type { RuntimeEvent } from '../api/observer.ts'
import type { EchoFilter } from '../consistency/echo.ts'
import type { Contestant } from '../consistency/fights.ts'
import type { Barrier } from '../consistency/write-barrier.ts'
import type { EventSource } from '../features/event-recorder.ts'
import type { Dependent } from '../tracking/subjects.ts'

/** All that a controller knows about one key, apart from its place in the workqueue. */
export class KeyState implements Dependent, EventSource, Contestant {
  readonly key: string
  /** The first reason for the next reconcile. */
  nextTrigger: Trigger | undefined
  lastTrigger: Trigger | undefined
  lastRunAt: number | undefined
  /** Set while the last reconcile is one that failed. */
  failure: FailingKey | undefined
  /** Set while the last reconcile is one that ended for want of a cache. */
  notSynced: Error | undefined
  dependencies: Dependent['dependencies']
  nextDependency = 0
  events: EventSource['events']
  fight: Contestant['fight']
  contestedChange: Contestant['contestedChange']
  /** It has work left other than a periodic requeue. Only `KeyStates` sets this. */
  isPending = false
  /** Set from the start of a reconcile until its barrier lifts. */
  echoFilter: EchoFilter | undefined
  /** Set while the key waits for the caches to see its writes. */
  barrier: Barrier | undefined
  /** How many reconciles in a row have ended without failing, despite a write whose outcome is unknown. */
  unknownWriteStreak = 0

  constructor(key: string) {
    this.key = key
  }
}

/** The keys of one controller. A key keeps its record while it has an object, or work left. */
export class KeyStates {
  readonly #clock: Clock
  readonly #byKey = new Map<string, KeyState>()
  // Indexes, so that a health check need not visit every key.
  readonly #failing = new Set<KeyState>()
  /** The keys whose `cleanup` or `gone` has more to do. */
  readonly cleaningUp = new Set<KeyState>()
  #pending = 0

  constructor(clock: Clock) {
    this.#clock = clock
  }

  get(key: string): KeyState | undefined {
    return this.#byKey.get(key)
  }

  ensure(key: string): KeyState {
    let state = this.#byKey.get(key)
    if (!state) this.#byKey.set(key, (state = new KeyState(key)))
    return state
  }

  values(): Iterable<KeyState> {
    return this.#byKey.values()
  }

  delete(state: KeyState): void {
    this.#byKey.delete(state.key)
    this.#failing.delete(state)
    this.cleaningUp.delete(state)
    this.setPending(state, false)
  }

  setPending(state: KeyState, isPending: boolean): void {
    this.#pending += Number(isPending) - Number(state.isPending)
    state.isPending = isPending
  }

  /** How many keys have work left, apart from failing ones and those in `others`. */
  pendingExcept(others: readonly { readonly key: string }[]): number {
    const excepted = new Set([...this.#failing, ...others.map(({ key }) => this.get(key))])
    return this.#pending - [...excepted].filter((state) => state?.isPending).length
  }

  failing(): FailingKey[] {
    return Array.from(this.#failing, ({ failure }) => failure!)
  }

  noteStart(state: KeyState, trigger: Trigger): void {
    state.lastTrigger = trigger
    state.lastRunAt = this.#clock.now()
  }

  /** Keeps what `explain` and `health` show in step with the controller's events. */
  record(event: RuntimeEvent): void {
    if (event.type === 'reconcileEnded' && !event.error && this.#failing.size > 0) {
      this.clearFailure(this.ensure(event.reconcile.key))
    } else if (event.type === 'keyFailed') {
      const { key, error, failures, retryInMs } = event
      const state = this.get(key)
      if (!state) return
      state.failure = { key, error, failures, willRetry: retryInMs !== undefined }
      this.#failing.add(state)
    }
  }

  clearFailure(state: KeyState): void {
    if (state.failure) this.#failing.delete(state)
    state.failure = undefined
  }
}
