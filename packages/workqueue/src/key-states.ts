import type { KeyStatus, QueueStats, RateLimit } from './api.ts'
import { Heap, type HeapNode } from '@reconcilekit/core/internal'
import type { QueueNode } from './priority-queue.ts'
import { ReadyQueue, type Reason, reasons } from './ready-queue.ts'
import { RetryPacer } from './retry-pacer.ts'

/**
 * - `rerun` is the retry or requeue that the last run asked for, or an add that waits for `retryAfter`.
 * - `retryAfter` starts nothing: it marks the time before which the key may not fall due.
 */
const purposes = ['rerun', 'delayedAdd', 'debounce', 'retryAfter'] as const

type Purpose = (typeof purposes)[number]

/** What decides the turn of a run that is asked for. */
interface Request {
  readonly reason: Reason
  readonly priority: number
}

/** Fires at the monotonic time `rank`. That is Infinity for a retry that waits for the pacer. */
interface Timer<K> extends HeapNode, Request {
  readonly entry: KeyState<K>
  readonly purpose: Purpose
}

/** A run in progress. */
export interface Run<K> extends Request {
  readonly entry: KeyState<K>
  readonly dueAt: number
  /** Moved on by the time that it has spent without a worker. */
  startedAt: number
  hasEnded: boolean
}

/** What a finished run asks for. */
interface Rerun {
  readonly reason: Reason
  /** Undefined for no further run. */
  readonly delayMs: number | undefined
  /** How long even an add must wait, unless it is urgent. */
  readonly retryAfterMs?: number
}

/** The one record of a key. Each field costs a million waiting keys 8 MB. */
interface KeyState<K> extends QueueNode<KeyState<K>> {
  readonly key: K
  /** Undefined at rest. Only `start` and `finish` enter and leave `running`; `#update` derives the others. */
  state: keyof QueueStats | undefined
  /** Set from the moment that a run is owed until that run starts. */
  dueAt: number | undefined
  // Of the run that is owed.
  reason: Reason
  priority: number
  /** An urgent add has come since the last run started. */
  isUrgent: boolean
  failures: number
  holds: number
  timers: (Record<Purpose, Timer<K> | undefined> & { failingSince?: number }) | undefined
  // Only a queue with `mergeBy` or `groupBy` has these, so they cost the others nothing.
  /** What was last added under `key`. */
  value?: K
  group?: string | undefined
}

export interface KeyStatesOptions {
  readonly concurrency: number
  readonly retryLimit: RateLimit | false
  readonly groupBy?: unknown
}

/** A stream of adds postpones a key by at most this many debounce periods. */
const longestDebounce = 5

/** A key's first retry is not limited, since most failures are lost races, and the retry of one succeeds. */
const unpacedRetries = 1

/**
 * A run that waits for a rate limiter takes kilobytes. With this many, retries, requeues and keys of a negative
 * priority, such as a controller's start-up work, stay in the queue.
 */
const maxSuspended = 10_000

/** The state of every key that is not at rest. It has no clock and runs nothing: times are passed in. */
export class KeyStates<K> {
  readonly counts = { waiting: 0, running: 0, held: 0, delayed: 0 }
  readonly #entries = new Map<K, KeyState<K>>()
  readonly #ready: ReadyQueue<KeyState<K>>
  readonly #timers = new Heap<Timer<K>>()
  readonly #pacer: RetryPacer<KeyState<K>> | undefined
  /** Since when each of the running keys that have no worker has had none. */
  readonly #suspendedAt = new Map<KeyState<K>, number>()
  #isClosed = false

  constructor({ concurrency, retryLimit, groupBy }: KeyStatesOptions) {
    this.#ready = new ReadyQueue(concurrency, groupBy !== undefined)
    this.#pacer = retryLimit ? new RetryPacer(retryLimit) : undefined
  }

  /** How many of the running keys have no worker. */
  get suspended(): number {
    return this.#suspendedAt.size
  }

  /** Whether some key could start now. */
  get ready(): boolean {
    return this.#suspendedAt.size < maxSuspended ? this.#ready.hasNext : this.#ready.hasFreshAdd
  }

  get nextTimerAt(): number {
    return Math.min(this.#timers.first?.rank ?? Infinity, this.#pacer?.nextAt ?? Infinity)
  }

  /** Records what is being added under `key`, and its group. An add must follow. */
  describe(key: K, value: K, group: string | undefined): void {
    const entry = this.#entryOf(key)
    entry.value = value
    if (entry.group === group) return
    const lane = this.#ready.laneOf(entry)
    // The add puts it back.
    if (lane.has(entry)) lane.remove(entry)
    entry.group = group
  }

  /** Returns whether this made the key due. */
  add(key: K, priority: number, now: number, debounceMs: number): boolean {
    const entry = this.#entryOf(key)
    const request = { reason: 'add', priority } as const
    const wasDue = entry.dueAt !== undefined
    this.#makeDue(entry, request, now)
    if (debounceMs > 0 && entry.dueAt !== undefined && (!wasDue || entry.timers?.debounce)) {
      this.#setTimer(entry, 'debounce', Math.min(now + debounceMs, entry.dueAt + longestDebounce * debounceMs), request)
    }
    this.#update(entry)
    return !wasDue && entry.dueAt !== undefined
  }

  addAt(key: K, priority: number, at: number): void {
    const entry = this.#entryOf(key)
    const other = entry.timers?.delayedAdd
    const request = merge({ reason: 'add', priority }, other)
    this.#setTimer(entry, 'delayedAdd', Math.min(at, other?.rank ?? at), request)
    this.#update(entry)
  }

  /** Lifts the key's Retry-After, and that of a run in progress. An add must follow. */
  markUrgent(key: K): void {
    const entry = this.#entryOf(key)
    entry.isUrgent = true
    this.#clearTimer(entry, 'retryAfter')
  }

  changeHolds(key: K, change: 1 | -1): void {
    const entry = this.#entryOf(key)
    entry.holds += change
    this.#update(entry)
  }

  /** Marks the next key as running. Needs `ready`. */
  start(now: number): Run<K> {
    const entry = this.#ready.take(now)
    const { reason, priority } = entry
    const run = { entry, reason, priority, dueAt: entry.dueAt!, startedAt: now, hasEnded: false }
    entry.dueAt = undefined
    entry.isUrgent = false
    this.#setState(entry, 'running')
    return run
  }

  /** Counts a run as having no worker, until `resume`. */
  suspend({ entry, reason }: Run<K>, now: number): void {
    this.#suspendedAt.set(entry, now)
    this.#ready.changeRunning(reason, -1)
  }

  resume(run: Run<K>, now: number): void {
    run.startedAt += now - this.#suspendedAt.get(run.entry)!
    this.#suspendedAt.delete(run.entry)
    this.#ready.changeRunning(run.reason, 1)
  }

  /** Resets the failures of a key whose run has succeeded. */
  recover({ entry }: Run<K>, now: number): void {
    if (entry.failures > unpacedRetries) this.#pacer?.noteRecovery(now)
    entry.failures = 0
  }

  /** Ends a run. Returns the time until the key is due for its rerun, or for an add that came during this run. */
  finish(run: Run<K>, now: number, rerun?: Rerun): number | undefined {
    const { entry } = run
    this.#ready.finish(run.reason, run.startedAt, now)
    const dueInMs = rerun && this.#scheduleRerun(run, rerun, now)
    this.#setState(entry, undefined)
    this.#update(entry)
    return entry.dueAt === undefined ? dueInMs : 0
  }

  /** Fires the timers whose time has come. */
  fireDue(now: number): void {
    for (let timer; (timer = this.#timers.first) && timer.rank <= now;) {
      const { entry, purpose, reason } = timer
      const isPaced = purpose === 'rerun' && reason === 'retry' && entry.failures > unpacedRetries
      if (isPaced && this.#pacer?.admit(entry, entry.timers!.failingSince ?? now, now) === false) {
        this.#setTimer(entry, 'rerun', Infinity, timer)
      } else this.#fire(timer, timer.rank)
    }
    for (let entry; (entry = this.#pacer?.take(now));) this.#fire(entry.timers!.rerun!, now)
  }

  /**
   * Forgets all later work, takes no more retries or requeues, and ends every debounce. Without `keepDue`, forgets the
   * runs that are owed too.
   */
  close(keepDue: boolean): void {
    this.#isClosed = true
    this.#ready.close()
    for (const entry of this.#entries.values()) {
      for (const purpose of purposes) this.#clearTimer(entry, purpose)
      if (!keepDue) entry.dueAt = undefined
      this.#update(entry)
    }
  }

  inspect(key: K, now: number): KeyStatus | undefined {
    const entry = this.#entries.get(key)
    if (!entry?.state) return undefined
    const { failures, dueAt, timers } = entry
    const state = this.#suspendedAt.has(entry) ? 'waiting' : entry.state
    const askedAt = Math.min(timers?.rerun?.rank ?? Infinity, timers?.delayedAdd?.rank ?? Infinity)
    const at = Math.max(askedAt, timers?.retryAfter?.rank ?? askedAt)
    return { state, failures, ...(dueAt === undefined && at < Infinity && { dueInMs: Math.max(0, at - now) }) }
  }

  #fire(timer: Timer<K>, at: number): void {
    this.#clearTimer(timer.entry, timer.purpose)
    if (timer.purpose !== 'retryAfter') this.#makeDue(timer.entry, timer, at)
    this.#update(timer.entry)
  }

  #entryOf(key: K): KeyState<K> {
    let entry = this.#entries.get(key)
    if (!entry) {
      entry = {
        key,
        state: undefined,
        dueAt: undefined,
        reason: 'add',
        // If this began as an integer, the first fraction would make V8 rebuild every record.
        priority: undefined!,
        isUrgent: false,
        failures: 0,
        holds: 0,
        timers: undefined,
        level: undefined,
        previous: undefined,
        next: undefined,
        older: undefined,
        newer: undefined,
      }
      this.#entries.set(key, entry)
    }
    return entry
  }

  /** Returns the delay that it set. */
  #scheduleRerun({ entry, priority }: Run<K>, rerun: Rerun, now: number): number | undefined {
    const wasAdded = entry.dueAt !== undefined
    const request = merge({ reason: rerun.reason, priority }, wasAdded ? entry : undefined)
    const retryAfterMs = entry.isUrgent ? 0 : (rerun.retryAfterMs ?? 0)
    if (retryAfterMs > 0) {
      // An add that came during the run has to wait as well. `request` now stands for it.
      entry.dueAt = undefined
      this.#clearTimer(entry, 'debounce')
    }
    if (this.#isClosed) return undefined
    if (retryAfterMs > 0) this.#setTimer(entry, 'retryAfter', now + retryAfterMs, request)

    const askedMs = wasAdded ? 0 : rerun.delayMs
    if (askedMs === undefined) return undefined
    const delayMs = Math.max(askedMs, retryAfterMs)
    if (delayMs > 0) this.#setTimer(entry, 'rerun', now + delayMs, request)
    else this.#makeDue(entry, request, now)
    if (entry.timers && entry.failures === 1) entry.timers.failingSince = now
    else if (entry.timers && entry.failures > 1) entry.timers.failingSince ??= now
    return delayMs
  }

  /** Asks for a run from the time `at`. It replaces the retry or requeue that the last run asked for. */
  #makeDue(entry: KeyState<K>, request: Request, at: number): void {
    const merged = merge(request, entry.dueAt === undefined ? entry.timers?.rerun : entry)
    const notBefore = entry.timers?.retryAfter?.rank ?? at
    if (at < notBefore) return this.#setTimer(entry, 'rerun', notBefore, merged)
    this.#clearTimer(entry, 'rerun')
    entry.dueAt ??= at
    const lane = this.#ready.laneOf(entry)
    if (lane.has(entry)) {
      // `#update` puts it into its new lane.
      if (merged.reason !== entry.reason) lane.remove(entry)
      else if (merged.priority > entry.priority) lane.move(entry, merged.priority)
    }
    entry.reason = merged.reason
    entry.priority = merged.priority
  }

  /** Brings a key's state, its place in the ready queue and the existence of its record into step with its fields. */
  #update(entry: KeyState<K>): void {
    if (entry.state === 'running') return
    const { timers, holds } = entry
    const due = entry.dueAt !== undefined
    const ready = due && holds === 0 && !timers?.debounce
    const lane = this.#ready.laneOf(entry)
    if (ready !== lane.has(entry)) {
      if (ready) lane.add(entry)
      else lane.remove(entry)
    }
    const later = timers?.rerun ?? timers?.delayedAdd
    this.#setState(entry, holds > 0 ? 'held' : due ? 'waiting' : later && 'delayed')
    if (!entry.state && !timers?.retryAfter) this.#entries.delete(entry.key)
  }

  #setState(entry: KeyState<K>, state: KeyState<K>['state']): void {
    if (entry.state) this.counts[entry.state]--
    if (state) this.counts[state]++
    entry.state = state
  }

  #setTimer(entry: KeyState<K>, purpose: Purpose, at: number, { reason, priority }: Request): void {
    this.#clearTimer(entry, purpose)
    const timer = { rank: at, arrival: 0, index: 0, entry, purpose, reason, priority }
    entry.timers ??= { rerun: undefined, delayedAdd: undefined, debounce: undefined, retryAfter: undefined }
    entry.timers[purpose] = timer
    this.#timers.add(timer)
  }

  #clearTimer(entry: KeyState<K>, purpose: Purpose): void {
    const { timers } = entry
    if (!timers?.[purpose]) return
    if (timers[purpose].rank === Infinity) this.#pacer?.remove(entry)
    this.#timers.remove(timers[purpose])
    timers[purpose] = undefined
  }
}

/** One request that serves both: the earlier reason and the higher priority. */
function merge(a: Request, b: Request | undefined): Request {
  if (!b) return a
  const { reason } = reasons.indexOf(a.reason) < reasons.indexOf(b.reason) ? a : b
  return { reason, priority: Math.max(a.priority, b.priority) }
}
