import { keyOf, type ObjectMeta, type ObjectRef, type StoredObject } from '@reconcilekit/core'
import type { WriteVerb } from '../api/observer.ts'
import type { AnyInformer, KindCache } from '../caches/kind-cache.ts'

/** One request of a reconcile to the store. */
export interface Write {
  readonly verb: WriteVerb
  readonly collection: string
  readonly key: string
  /** The object, with the `uid` and `resourceVersion` on which the write is conditional. */
  readonly target: ObjectMeta & ObjectRef
  /** The state of each of the writer's caches of this kind when the write was sent. */
  readonly baselines: readonly Baseline[]
  /** Absent until the response is in. */
  outcome: WriteOutcome | undefined
}

export interface Baseline {
  readonly cache: KindCache
  readonly informer: AnyInformer
  readonly revision: string | undefined
  readonly object: StoredObject | undefined
  readonly wasRejected: boolean
}

export type WriteOutcome =
  | { readonly type: 'written'; readonly object: StoredObject }
  /** `lingers`: the object may stay for a while, whatever finalizers it had. */
  | { readonly type: 'deleted'; readonly timestamp: string; readonly lingers?: boolean }
  /** `conflict`: refused because the object is not as the writer thought. `refused`: for another reason. */
  | { readonly type: 'conflict' | 'refused' | 'unknown' }

/** An object that a reconcile read from the store while its cache lacked it. */
export interface UncachedRead {
  readonly cache: KindCache
  readonly object: StoredObject
}

const none: readonly Write[] = []

/** What one reconcile sent to the store. The echo rule and the write barrier both judge by it. */
export class WriteLog {
  /** In the order in which they happened. */
  readonly entries: (Write | UncachedRead)[] = []
  /** The reconcile has put the primary's generation in its status, so a later generation needs another reconcile. */
  hasObservedGeneration = false
  /** The last object that it read from the store. */
  lastFetched: StoredObject | undefined
  /** By the key of the object, whatever its kind. */
  #byKey: Map<string, Write[]> | undefined
  #collections: string[] | undefined

  add(write: Write): void {
    this.entries.push(write)
    if (!(this.#collections ??= []).includes(write.collection)) this.#collections.push(write.collection)
    const writes = (this.#byKey ??= new Map()).get(write.key)
    if (writes) writes.push(write)
    else this.#byKey.set(write.key, [write])
  }

  /** A key keeps each `select` function, which can keep its whole reconcile. That must not keep the answers too. */
  clear(): void {
    if (this.entries.length > 0) this.entries.length = 0
    this.#byKey = this.#collections = this.lastFetched = undefined
  }

  to({ collection }: KindCache, ref: ObjectRef): readonly Write[] {
    return this.#byKey?.get(keyOf(ref))?.filter((write) => write.collection === collection) ?? none
  }

  /** Whether any write was sent to this kind. */
  touches({ collection }: KindCache): boolean {
    return this.#collections?.includes(collection) ?? false
  }

  /** Every object of this kind that a write was sent to. */
  targets({ collection }: KindCache): ObjectRef[] {
    const targets: ObjectRef[] = []
    this.#byKey?.forEach((writes) => {
      const first = writes.find((write) => write.collection === collection)
      if (first) targets.push(first.target)
    })
    return targets
  }

  /** The object as this reconcile last wrote it, unless it has deleted it since. */
  lastWritten(cache: KindCache, ref: ObjectRef): StoredObject | undefined {
    const { outcome } =
      this.to(cache, ref).findLast((one) => one.outcome?.type === 'written' || one.outcome?.type === 'deleted') ?? {}
    return outcome?.type === 'written' ? outcome.object : undefined
  }

  /** Whether the last write to the object met a conflict, and every other has a known outcome. */
  lostRace(cache: KindCache, ref: ObjectRef): boolean {
    const outcomes = this.to(cache, ref).map(({ outcome }) => outcome?.type)
    return outcomes.at(-1) === 'conflict' && !outcomes.includes('unknown')
  }

  /**
   * Moves a write's version past those of this reconcile's earlier writes that it cannot undo. An `update` would undo
   * all but a status write, and a status write would undo only another. The store then refuses it as a conflict.
   */
  advance(cache: KindCache, verb: WriteVerb, ref: ObjectRef, version: string): string {
    for (const { verb: earlier, target, outcome } of this.to(cache, ref)) {
      const wouldUndo = !isDeletion(verb) && (verb === 'updateStatus') === (earlier === 'updateStatus')
      if (outcome?.type === 'written' && !wouldUndo && target.resourceVersion === version) {
        version = outcome.object.metadata.resourceVersion
      }
    }
    return version
  }
}

export function isDeletion(verb: WriteVerb): boolean {
  return verb === 'delete' || verb === 'evict'
}

/** Whether nothing keeps this terminating object in the store any longer. */
export function isFinalized(object: StoredObject): boolean {
  const { apiVersion, kind, metadata, spec } = object as StoredObject & { spec?: { finalizers?: readonly string[] } }
  if (!metadata.deletionTimestamp || metadata.finalizers?.length || metadata.deletionGracePeriodSeconds) return false
  // A Namespace has a second list, which keeps it until it is empty of objects.
  return !(apiVersion === 'v1' && kind === 'Namespace' && spec?.finalizers?.length)
}
