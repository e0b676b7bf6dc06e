import { type AnyKind, type ObjectMeta, type ObjectRef, type StoredObject, toError } from '@reconcilekit/core'
import type { Deadline } from '@reconcilekit/core/internal'
import type { Caller } from '@reconcilekit/workqueue/internal'
import type { FailingKey } from '../api/health.ts'
import type { ReconcileInfo } from '../api/observer.ts'
import type { WriteGuard } from '../api/ownership.ts'
import type { KindCache } from '../caches/kind-cache.ts'
import { WriteLog } from '../consistency/write-log.ts'
import type { EventSource } from '../features/event-recorder.ts'
import type { Dependent } from '../tracking/subjects.ts'
import { PendingOperations } from './pending-operations.ts'

/** The parts of a key's record that outlast a reconcile: its dependencies, its Events and its last failure. */
type KeyRecord = Dependent & EventSource & { readonly failure: FailingKey | undefined }

export type ReconcileStart = Pick<
  Reconcile,
  'info' | 'key' | 'guard' | 'ref' | 'primaryCache' | 'hadOtherOwner' | 'failures' | 'callerOf'
> & {
  /** In place of the cached object. */
  readonly standIn?: StoredObject
}

/** The state of one reconcile of one key. */
export class Reconcile {
  readonly info: ReconcileInfo
  readonly key: KeyRecord
  readonly guard: WriteGuard
  readonly ref: ObjectRef
  readonly primaryCache: KindCache
  /** The key's object as the reconcile found it. */
  readonly primary: StoredObject | undefined
  /** Another process may have reconciled the key before this term. */
  readonly hadOtherOwner: boolean
  /** The key's failures in a row. */
  readonly failures: number
  /** Describes a reconcile of this run of the key to a rate limiter. */
  readonly callerOf: (reconcile: Reconcile) => Caller
  readonly writes: WriteLog
  readonly operations = new PendingOperations()
  /** Set once the reconcile is aborted. */
  abortReason: Error | undefined
  /** The children that it has applied so far, which `prune` spares. */
  appliedChildren: Set<string> | undefined
  /** Set once it has applied a child that needs a finalizer: the write that adds that, by the kind if it is dynamic. */
  holds: Map<AnyKind | undefined, Promise<void>> | undefined
  /** Set once it has needed a cache that has not synced. It may then do nothing more. */
  notSynced: Error | undefined
  /** The objects that it has read and found absent. */
  readAsAbsent: Set<string> | undefined
  /** The parts of the primary's status that others have changed since it began. */
  foreignStatus: Set<string> | undefined
  /** The object is going or gone, and more must be done about that later. */
  hasCleanupLeft = false
  /** A stop, or the loss of its key, ended its wait for a rate limiter. That is no failure. */
  wasDismissed = false
  /** On the monotonic clock, and moved on by each wait for a rate limiter. */
  startedAt = 0
  /** Its timeout, and after that the time that it has to notice. */
  deadline: Deadline<Reconcile> | undefined
  hasEnded = false
  #abort: AbortController | undefined

  /** @param failed The reconcile whose failure this one reports. They share their object and their writes. */
  constructor(start: ReconcileStart, failed?: Reconcile) {
    this.info = start.info
    this.key = start.key
    this.guard = start.guard
    this.callerOf = start.callerOf
    this.ref = start.ref
    this.primaryCache = start.primaryCache
    this.hadOtherOwner = start.hadOtherOwner
    this.failures = failed ? failed.failures + 1 : start.failures
    this.primary = failed ? failed.primary : (start.standIn ?? start.primaryCache.get(start.ref))
    this.writes = failed?.writes ?? new WriteLog()
  }

  get signal(): AbortSignal {
    this.#abort ??= new AbortController()
    if (this.abortReason) this.#abort.abort(this.abortReason)
    return this.#abort.signal
  }

  abort(reason: unknown): void {
    this.abortReason ??= toError(reason)
    this.#abort?.abort(this.abortReason)
  }

  /** Outside the scope, the key's object may well exist, and so may all that its caches no longer show. */
  get isInScope(): boolean {
    return this.primaryCache.covers(this.ref.namespace)
  }

  /** Fills in the key's namespace, and pins the primary by its uid. */
  locate<Ref extends ObjectMeta>(cache: KindCache, ref: Ref): Ref {
    if (typeof ref !== 'object' || ref === null) {
      throw new TypeError(`Name a ${cache.kind.kind} with { namespace, name }, or with its metadata`)
    }
    const namespace = cache.kind.namespaced ? (ref.namespace ?? this.ref.namespace) : ref.namespace
    const located = namespace === ref.namespace ? ref : { ...ref, namespace }
    return this.isPrimary(cache, located) ? { ...located, uid: ref.uid ?? this.primary!.metadata.uid } : located
  }

  isPrimary(cache: KindCache, { namespace, name }: ObjectMeta): boolean {
    const isKey = name === this.ref.name && namespace === this.ref.namespace
    return isKey && this.primary !== undefined && cache.isSiblingOf(this.primaryCache)
  }

  /** Whether a write to the primary lost to someone else's. Ask once the cache has seen this reconcile's writes. */
  wasOvertaken(): boolean {
    const { primaryCache: cache, ref, writes } = this
    if (!writes.lostRace(cache, ref)) return false
    const ours = writes.lastWritten(cache, ref) ?? this.primary
    return cache.get(ref)?.metadata.resourceVersion !== ours?.metadata.resourceVersion
  }
}
