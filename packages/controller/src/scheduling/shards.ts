// How a bucket of keys comes to this replica, and leaves it:
//
// | The bucket's term | The controller                                                                  |
// | ----------------- | ------------------------------------------------------------------------------- |
// | begins            | catches its caches up, forgets what it remembered, and queues the bucket's keys |
// | winds down        | starts none of them, and waits for the running ones, which it aborts at last    |
// | has ended         | forgets them                                                                    |
import { aborted, type Clock, parseKey, sleep, toError } from '@reconcilekit/core'
import { Latch } from '@reconcilekit/core/internal'
import type { Term } from '@reconcilekit/lease'
import type { Controller } from '../api/controller.ts'
import type { Emit } from '../api/observer.ts'
import type { Shards, WriteGuard } from '../api/ownership.ts'
import type { Reconcile } from '../reconcile/reconcile.ts'

/** Buckets that come within this time of the first share one list of each cache. */
const gatherMs = 100

export interface ShardParts {
  readonly clock: Clock
  readonly drainTimeoutMs: number
  readonly shards: Shards
  readonly emit: Emit
  /** Resolves when the caches have every write that was made before the call. */
  readonly catchUp: () => Promise<void>
  /** Visits the keys that the caches show, whoever owns them. */
  readonly forEachKey: (visit: (key: string) => void) => void
  /** Called when the caches have caught up for new buckets, before their keys are woken. */
  readonly onGain: () => void
  readonly wakeAtStart: (key: string) => void
  readonly wakeForSource: (key: string) => void
  readonly onLoss: (isLost: (key: string) => boolean) => void
  readonly running: () => Iterable<Reconcile>
}

/** The buckets of one controller's keys that this replica may reconcile. */
export class OwnedShards {
  /** How many buckets are waiting for the caches. */
  arriving = 0
  readonly #controller: Controller
  readonly #parts: ShardParts
  readonly #active = new Map<number, Term>()
  readonly #draining = new Set<Latch>()
  /** What the source woke while buckets were waiting for the caches. */
  readonly #early = new Set<string>()
  #batch: { readonly terms: Map<number, Term>; readonly done: Promise<void> } | undefined

  constructor(controller: Controller, parts: ShardParts) {
    this.#controller = controller
    this.#parts = parts
  }

  bucketOf(key: string): number {
    const { name, shardBy, concurrency } = this.#controller
    // One worker is how a controller asks that its keys take turns, which they could not do on several replicas.
    if (!shardBy) return this.#parts.shards.bucketOf(concurrency === 1 ? name : key)
    try {
      const group: unknown = shardBy(parseKey(key))
      if (typeof group !== 'string') throw new TypeError(`It must return a string, got ${typeof group}`)
      return this.#parts.shards.bucketOf(group)
    } catch (error) {
      this.#parts.emit({ type: 'error', controller: name, message: 'shardBy failed', error: toError(error) })
      // Every replica must still agree on an owner.
      return this.#parts.shards.bucketOf(name)
    }
  }

  /** Undefined for a key that is not ours. */
  guardOf(key: string): WriteGuard | undefined {
    return this.#active.size > 0 ? this.#active.get(this.bucketOf(key)) : undefined
  }

  /** Has the owner of a key that the source has named wake it. With `retain`, so does a later owner. */
  forward(key: string, retain: boolean): void {
    this.#parts.shards.messages.send(`${this.#controller.name} ${key}`, { retain })
  }

  /** Wakes what other replicas forward, until the function returned is called. */
  listen(): () => void {
    const { shards, wakeForSource } = this.#parts
    return shards.messages.listen((messages) => {
      if (!messages && this.#controller.source) this.#forEachKey(wakeForSource)
      if (this.arriving === 0) this.#early.clear()
      for (const key of this.#keysIn(messages ?? [])) {
        if (this.guardOf(key)) wakeForSource(key)
        else if (this.arriving > 0) this.#early.add(key)
      }
    })
  }

  /** To be called whenever a reconcile ends. */
  onReconcileEnded(): void {
    for (const latch of this.#draining) latch.wake()
  }

  /** Resolves when the term has wound down and none of the bucket's keys is running. */
  async hold(term: Term, bucket: number): Promise<void> {
    const { clock, drainTimeoutMs, onLoss, running } = this.#parts
    this.#batch ??= this.#startBatch()
    this.#batch.terms.set(bucket, term)
    this.arriving++
    await Promise.race([this.#batch.done, aborted(term.signal)]).finally(() => this.arriving--)
    await aborted(term.signal)

    if (this.#active.get(bucket) !== term) return
    this.#active.delete(bucket)
    const left = (): Reconcile[] => [...running()].filter(({ guard }) => guard === term)
    const latch = new Latch()
    const cancel = clock.setTimer(drainTimeoutMs, () => left().forEach((one) => one.abort(term.signal.reason)))
    this.#draining.add(latch)
    while (left().length > 0) await latch.wait()
    this.#draining.delete(latch)
    cancel()
    onLoss((key) => this.bucketOf(key) === bucket)
  }

  #forEachKey(visit: (key: string) => void): void {
    this.#parts.forEachKey(visit)
    for (const key of this.#keysIn(this.#parts.shards.messages.retained())) visit(key)
  }

  #keysIn(messages: readonly string[]): string[] {
    const prefix = `${this.#controller.name} `
    return messages.flatMap((message) => (message.startsWith(prefix) ? message.slice(prefix.length) : []))
  }

  #startBatch(): { terms: Map<number, Term>; done: Promise<void> } {
    const { clock, catchUp, onGain, wakeAtStart } = this.#parts
    const terms = new Map<number, Term>()
    const gain = async (): Promise<void> => {
      await sleep(clock, gatherMs)
      this.#batch = undefined
      await catchUp()
      for (const [bucket, term] of terms) {
        if (term.signal.aborted) terms.delete(bucket)
        else this.#active.set(bucket, term)
      }
      if (terms.size === 0) return
      const isGained = (key: string): boolean => terms.has(this.bucketOf(key))
      onGain()
      this.#forEachKey((key) => isGained(key) && wakeAtStart(key))
      for (const key of this.#early) if (isGained(key) && this.#early.delete(key)) wakeAtStart(key)
    }
    return { terms, done: gain() }
  }
}
