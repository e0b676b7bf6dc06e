// The write barrier: a key does not run again until its caches have seen what its last reconcile did.
//
// | The reconcile                                   | Expectation | The key waits until the cache          | Then it runs again if |
// | ----------------------------------------------- | ----------- | -------------------------------------- | --------------------- |
// | changed nothing, or was refused                 | none        |                                        |                       |
// | wrote a version                                 | written     | has reached that version               | it holds another      |
// | removed the last finalizer                      | finalized   | has dropped that uid                   | it still holds it     |
// | deleted an object                               | deleted     | has dropped it, or has it terminating  | it still holds it     |
// | met a conflict over what the cache showed       | conflict    | shows something else                   | it still lacks it     |
// | read from the store an object that it lacks     | fetched     | has reached that version               | it still lacks it     |
// | got no answer to a write                        | unknown     | has what a read of that object gave    | always                |
// | wrote a version that the cache had passed       | rewound     | has listed again                       | always                |
//
// A conflict that the cache is slow to explain may be about something else, such as a quota, so its object is read.
// A watch that takes too long is replaced by a list. The last column matters then: a list that skips both a write and
// its undoing shows no difference, and so would wake nothing.
import {
  compareRevisions,
  type Environment,
  keyOf,
  type ObjectMeta,
  type ObjectRef,
  sleep,
  type StoredObject,
  UnavailableError,
} from '@reconcilekit/core'
import { describeObject } from '@reconcilekit/core/adapter'
import {
  backoffMs,
  type Deadline,
  Deadlines,
  finished,
  Latch,
  type Link,
  LinkedList,
} from '@reconcilekit/core/internal'
import { relist } from '../caches/cache-registry.ts'
import type { AnyInformer, KindCache } from '../caches/kind-cache.ts'
import { type Baseline, isFinalized, type Write, type WriteLog } from './write-log.ts'

/** How long a watch may take to deliver a write before the cache is listed again. */
const deadlineMs = 5000
/** How long a watch may take to deliver the cause of a conflict before the object is read. */
const conflictDeadlineMs = 1000
const readBackoff = { baseMs: 250, maxMs: 5000 }

/** What one informer must see of one object. */
interface Expectation {
  type: 'written' | 'finalized' | 'deleted' | 'conflict' | 'fetched' | 'unknown' | 'rewound'
  readonly cache: KindCache
  readonly informer: AnyInformer
  readonly key: string
  target: ObjectMeta & ObjectRef
  /** The revision that the informer must reach, before anything else counts. */
  revision: string | undefined
  /** For `written`: the new version lies outside the cache's view. */
  isOutsideView: boolean
  /** For `conflict`: what the cache showed. */
  before: StoredObject | undefined
  /** Set while it is unmet. */
  barrier: Barrier | undefined
}

/** The barrier of one key. */
export interface Barrier {
  readonly expectations: readonly Expectation[]
  readonly onLift: (unconfirmed: Unconfirmed | undefined) => void
  unmet: number
  /** The first write whose outcome is unknown. */
  readonly unknown: Unconfirmed | undefined
  place: Link<Barrier> | undefined
  deadline: Deadline<Barrier> | undefined
  conflictDeadline: Deadline<Barrier> | undefined
}

/** A write that the caught-up cache does not hold. */
export interface Unconfirmed {
  /** Such as `Bill default/tea`. */
  readonly object: string
  readonly isUnknown: boolean
}

/** The unmet expectations of one informer, indexed so that an event costs only what it settles. */
interface Waiting {
  /** In order of revision, from `head` on. */
  byRevision: Expectation[]
  head: number
  /** Those whose revision is reached, by the key of their object. */
  readonly byObject: Map<string, Set<Expectation>>
  /** The objects in `byObject` that have changed since the informer's last progress. */
  readonly changed: Set<string>
}

/** The write barriers of one controller. */
export class WriteBarriers {
  readonly #environment: Environment
  readonly #closing = new AbortController()
  readonly #allLifted = new Latch()
  readonly #raised = new LinkedList<Barrier>()
  readonly #deadlines: Deadlines<Barrier>
  readonly #conflictDeadlines: Deadlines<Barrier>
  readonly #waiting = new Map<AnyInformer, Waiting>()

  constructor(environment: Environment) {
    this.#environment = environment
    this.#conflictDeadlines = new Deadlines(environment.clock, conflictDeadlineMs, (one) => this.#readConflicts(one))
    this.#deadlines = new Deadlines(environment.clock, deadlineMs, ({ expectations }) =>
      this.#relistFor(expectations.filter(({ type }) => type !== 'unknown')),
    )
  }

  /** Calls `onLift` once the caches have caught up with `log`. If they have already, that is at once. */
  raise(log: WriteLog, onLift: Barrier['onLift']): Barrier | undefined {
    if (log.entries.length === 0) {
      onLift(undefined)
      return undefined
    }
    const expectations = expectationsOf(log, this.#waiting)
    const unmet = expectations.filter((one) => !isMet(one))
    if (unmet.length === 0) {
      onLift(findUnconfirmed(expectations))
      return undefined
    }

    const unknown = unmet.find(({ type }) => type === 'unknown' || type === 'rewound')
    const barrier: Barrier = {
      expectations,
      onLift,
      unmet: unmet.length,
      unknown: unknown && { object: describe(unknown), isUnknown: true },
      place: undefined,
      deadline: undefined,
      conflictDeadline: undefined,
    }
    barrier.place = this.#raised.add(barrier)
    for (const expectation of unmet) {
      expectation.barrier = barrier
      if (expectation.type === 'unknown') void this.#settleByReading(expectation)
      else if (expectation.type === 'rewound') this.#relistFor([expectation])
      else this.#advance(expectation)
    }
    this.#setDeadline(barrier)
    return barrier
  }

  /** Resolves when no key is behind its barrier, or the signal aborts. */
  async allLifted(signal: AbortSignal): Promise<void> {
    while (this.#raised.size > 0 && !signal.aborted) await this.#allLifted.wait(signal)
  }

  /** Follows an informer until the function returned is called. */
  follow(informer: AnyInformer): () => void {
    const waiting: Waiting = { byRevision: [], head: 0, byObject: new Map(), changed: new Set() }
    this.#waiting.set(informer, waiting)
    const subscriptions = [
      informer.on('progress', () => this.#onProgress(waiting)),
      // A restored store may never reach the awaited versions.
      informer.on('rewind', () => this.#raised.items().forEach(({ expectations }) => this.#relistFor(expectations))),
    ]
    return () => {
      for (const unsubscribe of subscriptions) unsubscribe()
      // It will deliver nothing more, and nobody reads it any longer.
      for (const { expectations } of this.#raised.items()) {
        for (const one of expectations) if (one.informer === informer) this.#meet(one)
      }
      this.#waiting.delete(informer)
    }
  }

  /** To be called when an object of an informer that it follows changes, or turns invalid. */
  noteChange(informer: AnyInformer, key: string): void {
    if (this.#raised.size === 0) return
    const { byObject, changed } = this.#waiting.get(informer)!
    if (byObject.has(key)) changed.add(key)
  }

  /** Forgets every barrier without lifting it. */
  close(): void {
    this.#deadlines.clear()
    this.#conflictDeadlines.clear()
    // A list that was asked for can still complete.
    for (const { expectations } of this.#raised.items()) for (const one of expectations) one.barrier = undefined
    this.#raised.clear()
    this.#closing.abort(finished)
  }

  #setDeadline(barrier: Barrier): void {
    this.#deadlines.cancel(barrier.deadline)
    barrier.deadline = this.#deadlines.start(barrier)
    if (!barrier.expectations.some(isOpenConflict)) return
    this.#conflictDeadlines.cancel(barrier.conflictDeadline)
    barrier.conflictDeadline = this.#conflictDeadlines.start(barrier)
  }

  #readConflicts(barrier: Barrier): void {
    for (const conflict of barrier.expectations.filter(isOpenConflict)) {
      conflict.type = 'unknown'
      void this.#settleByReading(conflict)
    }
  }

  /** Finds out what became of a write by reading its object, and then waits for the cache to show the same. */
  async #settleByReading(expectation: Expectation): Promise<void> {
    const {
      cache,
      informer,
      target: { namespace, name },
    } = expectation
    const { signal } = this.#closing
    const { clock, random } = this.#environment
    for (let failures = 1; expectation.barrier && !signal.aborted; failures++) {
      try {
        // What must leave the cache if the store lacks it. An object that arrives during the read may be newer.
        const known = expectation.target.uid ? expectation.target : informer.get({ namespace, name })?.metadata
        const stored = await cache.storage.get(cache.kind, { namespace, name }, { signal })
        if (!expectation.barrier || signal.aborted) return
        if (stored && cache.admits(stored))
          Object.assign(expectation, { type: 'fetched', revision: stored.metadata.resourceVersion })
        else if (known) Object.assign(expectation, { type: 'finalized', target: known })
        else expectation.type = 'fetched'
        this.#setDeadline(expectation.barrier)
        return this.#advance(expectation)
      } catch (error) {
        // A role may allow list but not get.
        if (!(error instanceof UnavailableError)) return signal.aborted ? undefined : this.#relistFor([expectation])
        await sleep(clock, Math.max(backoffMs(readBackoff, failures, random), error.retryAfterMs ?? 0), signal)
      }
    }
  }

  #onProgress(waiting: Waiting): void {
    if (this.#raised.size === 0 && waiting.byRevision.length === 0) return
    for (const key of waiting.changed) {
      waiting.changed.delete(key)
      for (const expectation of waiting.byObject.get(key) ?? []) if (isMet(expectation)) this.#meet(expectation)
    }
    for (let next; (next = waiting.byRevision[waiting.head]) && (!next.barrier || hasReachedRevision(next));) {
      waiting.head++
      if (next.barrier) this.#advance(next)
    }
    if (waiting.head > waiting.byRevision.length / 2) {
      waiting.byRevision = waiting.byRevision.slice(waiting.head)
      waiting.head = 0
    }
  }

  /** Files an expectation under what it needs next. */
  #advance(expectation: Expectation): void {
    if (isMet(expectation)) return this.#meet(expectation)
    const { byRevision, head, byObject } = this.#waiting.get(expectation.informer)!
    if (hasReachedRevision(expectation)) {
      const { key } = expectation
      return void byObject.set(key, (byObject.get(key) ?? new Set()).add(expectation))
    }
    // Writes finish in nearly the order of their revisions, so the place is near the end.
    let place = byRevision.length
    while (place > head && compareRevisions(byRevision[place - 1]!.revision!, expectation.revision!) > 0) place--
    if (place === byRevision.length) byRevision.push(expectation)
    else byRevision.splice(place, 0, expectation)
  }

  #relistFor(expectations: readonly Expectation[]): void {
    const unmet = expectations.filter(({ barrier }) => barrier)
    for (const [informer, waiting] of Map.groupBy(unmet, (one) => one.informer)) {
      void relist(informer).then(() => waiting.forEach((one) => this.#meet(one)))
    }
  }

  #meet(expectation: Expectation): void {
    const { barrier, informer, key } = expectation
    if (!barrier) return
    expectation.barrier = undefined
    const { byObject } = this.#waiting.get(informer)!
    if (byObject.get(key)?.delete(expectation) && byObject.get(key)!.size === 0) byObject.delete(key)
    if (--barrier.unmet > 0 || !this.#raised.remove(barrier.place)) return
    this.#deadlines.cancel(barrier.deadline)
    this.#conflictDeadlines.cancel(barrier.conflictDeadline)
    barrier.onLift(barrier.unknown ?? findUnconfirmed(barrier.expectations))
    this.#allLifted.wake()
  }
}

/** The objects whose writes a barrier is waiting to see. */
export function awaitedBy({ expectations }: Barrier): string[] {
  return [...new Set(expectations.filter(({ barrier }) => barrier).map(describe))]
}

/** What the caches must see of a reconcile: for each cache and object, the last thing that happened to it. */
function expectationsOf({ entries }: WriteLog, followed: ReadonlyMap<AnyInformer, unknown>): Expectation[] {
  const expectations: Expectation[] = []
  for (const entry of entries) {
    if ('verb' in entry) {
      for (const baseline of entry.baselines) {
        const expectation = followed.has(baseline.informer) && expectationOf(entry, baseline)
        if (expectation) expectations.push(expectation)
      }
    } else {
      const { cache } = entry
      const { metadata } = entry.object
      const informer = cache.informerFor(metadata.namespace)
      if (!informer || !followed.has(informer)) continue
      expectations.push(expect('fetched', { cache, informer }, keyOf(metadata), metadata, metadata.resourceVersion))
    }
  }
  return mayRepeat(expectations) ? lastForEachObject(expectations) : expectations
}

/** Most reconciles write a few objects, each of another kind. */
function mayRepeat(expectations: readonly Expectation[]): boolean {
  return expectations.some(({ cache }, i) => expectations.findIndex((other) => other.cache === cache) < i)
}

function lastForEachObject(expectations: readonly Expectation[]): Expectation[] {
  const kept: Expectation[] = []
  /** Places in `kept`. Objects of several kinds can have one key. */
  const placesByKey = new Map<string, number[]>()
  for (const expectation of expectations) {
    const places = placesByKey.get(expectation.key) ?? []
    const place = places.find((one) => kept[one]!.cache === expectation.cache)
    if (place === undefined) {
      placesByKey.set(expectation.key, [...places, kept.push(expectation) - 1])
    } else if (kept[place]!.type !== 'unknown' && kept[place]!.type !== 'rewound') {
      // An object that the cache has yet to see looks deleted too, so its arrival must come first.
      expectation.revision ??= kept[place]!.revision
      kept[place] = expectation
    }
  }
  return kept
}

function expectationOf({ key, target, outcome }: Write, baseline: Baseline): Expectation | undefined {
  const { cache, object: before } = baseline
  if (!outcome || outcome.type === 'refused') return undefined
  if (outcome.type === 'conflict') {
    if (cache.rejection(target)) return undefined
    // If the refused assumption came from the cache, trying again is futile until the cache has moved.
    const cameFromCache = before
      ? before.metadata.resourceVersion === target.resourceVersion
      : target.resourceVersion === undefined && target.uid === undefined && !cache.selective
    return cameFromCache ? { ...expect('conflict', baseline, key, target), before } : undefined
  }
  if (outcome.type !== 'written') return expect(outcome.type, baseline, key, target)

  const { metadata } = outcome.object
  const { resourceVersion: revision } = metadata
  // Kubernetes answers the removal of the last finalizer with the version before it.
  if (before?.metadata.finalizers?.length && isFinalized(outcome.object)) {
    return expect('finalized', baseline, key, metadata)
  }
  const isOutsideView = !cache.admits(outcome.object)
  // A write that names no version may have changed nothing, and so return one that the cache has, valid or not.
  const isKnown = revision === (target.resourceVersion ?? before?.metadata.resourceVersion)
  if (isKnown || (isOutsideView && !before)) return undefined
  if (baseline.revision !== undefined && compareRevisions(revision, baseline.revision) <= 0) {
    return !target.resourceVersion && baseline.wasRejected ? undefined : expect('rewound', baseline, key, metadata)
  }
  const written = expect('written', baseline, key, metadata, revision)
  written.isOutsideView = isOutsideView
  return written
}

function expect(
  type: Expectation['type'],
  { cache, informer }: Pick<Expectation, 'cache' | 'informer'>,
  key: string,
  target: Expectation['target'],
  revision?: string,
): Expectation {
  return { type, cache, informer, key, target, revision, isOutsideView: false, before: undefined, barrier: undefined }
}

function isOpenConflict({ type, barrier }: Expectation): boolean {
  return type === 'conflict' && barrier !== undefined
}

function hasReachedRevision({ informer, revision }: Expectation): boolean {
  return revision === undefined || compareRevisions(informer.revision ?? '0', revision) >= 0
}

/** The table's third column. */
function isMet(expectation: Expectation): boolean {
  const { type, informer, target, before } = expectation
  if (!hasReachedRevision(expectation)) return false
  if (type === 'conflict') return informer.get(target) !== before || !!informer.rejection(target)
  return type === 'written' || type === 'fetched' || isConfirmed(expectation)
}

/** The opposite of the table's last column. */
function isConfirmed({ type, informer, target, isOutsideView, before }: Expectation): boolean {
  if (type === 'unknown' || type === 'rewound') return false
  if (informer.rejection(target)) return true
  const cached = informer.get(target)?.metadata
  switch (type) {
    case 'written':
      return cached ? cached.resourceVersion === target.resourceVersion : isOutsideView
    case 'finalized':
      return cached?.uid !== target.uid
    case 'deleted':
      return cached?.uid !== target.uid || cached?.deletionTimestamp !== undefined
    default:
      return before !== undefined || cached !== undefined
  }
}

function findUnconfirmed(expectations: readonly Expectation[]): Unconfirmed | undefined {
  const found = expectations.findLast((one) => !isConfirmed(one))
  return found && { object: describe(found), isUnknown: false }
}

function describe({ cache, target }: Expectation): string {
  return describeObject(cache.kind, target)
}
