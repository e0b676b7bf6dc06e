import {
  AlreadyExistsError,
  type AnyKind,
  ConflictError,
  type DeleteTarget,
  type Draft,
  type Environment,
  formatTimestamp,
  keyOf,
  modify,
  NotFoundError,
  type ObjectMeta,
  type ObjectRef,
  type Storage,
  StorageError,
  type StoredObject,
  toError,
  type WriteOptions,
} from '@reconcilekit/core'
import { checkOptions, checkRef, describeObject } from '@reconcilekit/core/adapter'
import { deepFreeze } from '@reconcilekit/core/internal'
import type { DryRunOptions, RemovalOptions } from '../api/context.ts'
import type { Observer, WriteVerb } from '../api/observer.ts'
import type { DeclaredCaches } from '../caches/declared-caches.ts'
import type { KindCache } from '../caches/kind-cache.ts'
import type { SyncGate } from '../caches/sync-gate.ts'
import { readThrough } from '../consistency/overlay.ts'
import { type Baseline, isDeletion, type Write, type WriteOutcome } from '../consistency/write-log.ts'
import type { Dependencies } from '../tracking/dependencies.ts'
import type { Select } from '../tracking/subjects.ts'
import { readFromStore } from './reads.ts'
import type { Reconcile } from './reconcile.ts'
import { checkStatus } from './status-check.ts'

type AnyDraft = Draft<object>
type PutVerb = 'create' | 'update' | 'updateStatus'
export type WriteObserver = Required<Pick<Observer, 'onEvent' | 'aroundWrite'>>

/** How often one of the library's own writes is tried, when others keep getting in first. */
export const maxAttempts = 10

export interface WriterParts extends Pick<Environment, 'clock' | 'random'> {
  readonly caches: DeclaredCaches
  readonly gate: SyncGate
  readonly dependencies: Dependencies
  readonly observer: WriteObserver
}

/** The writes of one controller: the only way from `ctx` to a change in the store. */
export class Writer {
  /** The field manager of them all. */
  readonly #manager: string
  readonly #parts: WriterParts

  constructor(manager: string, parts: WriterParts) {
    this.#manager = manager
    this.#parts = parts
  }

  /** Makes the key run again when someone else changes the object, or the selected part of it. */
  track(reconcile: Reconcile, cache: KindCache, ref: ObjectRef, select?: Select): void {
    if (cache.kind.watchable === false) return
    checkRef(cache.kind, ref)
    cache.checkCovers(ref.namespace)
    this.#parts.gate.require(reconcile, cache, ref.namespace)
    this.#parts.dependencies.addObject(reconcile.key, cache, keyOf(ref), 'write', select)
  }

  /** A name is generated here, not by the store, so that a create whose reply is lost can be settled by reading it. */
  async create(
    reconcile: Reconcile,
    cache: KindCache,
    object: AnyDraft,
    options?: DryRunOptions,
  ): Promise<StoredObject> {
    const { name, generateName } = object?.metadata ?? {}
    if (name !== undefined || !generateName) return this.put(reconcile, 'create', cache, object, options)
    for (let attempt = 1; ; attempt++) {
      const metadata = { ...object.metadata, name: generatedName(generateName, this.#parts.random) }
      try {
        return await this.put(reconcile, 'create', cache, { ...object, metadata }, options)
      } catch (error) {
        if (!(error instanceof AlreadyExistsError) || attempt === maxAttempts) throw error
      }
    }
  }

  /** Tracks and sends a whole object. */
  put(
    reconcile: Reconcile,
    verb: PutVerb,
    cache: KindCache,
    object: AnyDraft,
    options?: DryRunOptions,
  ): Promise<StoredObject> {
    if (options) checkOptions(`ctx.${verb}`, options, ['dryRun'])
    const metadata = reconcile.locate(cache, object?.metadata as ObjectRef)
    const draft = metadata === object.metadata ? object : { ...object, metadata }
    this.track(reconcile, cache, metadata)
    // An update may take an object out of the view, which the cache shows as a delete.
    if (verb === 'create' || (cache.selective && !readThrough(reconcile.writes, cache, metadata)))
      cache.checkAdmits(draft)
    const send = (): Promise<StoredObject> => this.#sendObject(reconcile, cache, verb, draft, options?.dryRun)
    return verb === 'updateStatus' && cache.kind.schema ? checkStatus(cache.kind, draft).then(send) : send()
  }

  async modify(
    reconcile: Reconcile,
    cache: KindCache,
    given: ObjectRef,
    change: (current: StoredObject) => AnyDraft,
  ): Promise<StoredObject> {
    const ref = reconcile.locate(cache, given)
    this.track(reconcile, cache, ref)
    const logged = {
      get: () => readFromStore(reconcile, cache, ref),
      update: (_: AnyKind, object: AnyDraft) => this.#sendObject(reconcile, cache, 'update', object),
    }
    return modify(logged as Pick<Storage, 'get' | 'update'>, cache.kind, ref, (current) => {
      const wasInView = cache.admits(current)
      const changed = change(current)
      if (!wasInView) cache.checkAdmits(changed)
      return changed
    })
  }

  async delete(
    reconcile: Reconcile,
    cache: KindCache,
    given: DeleteTarget,
    options: RemovalOptions = {},
    verb: 'delete' | 'evict' = 'delete',
  ): Promise<void> {
    checkOptions(`ctx.${verb}`, options, ['propagation', 'gracePeriodSeconds', 'dryRun'])
    const { storage, kind } = cache
    const ref = reconcile.locate(cache, given)
    this.track(reconcile, cache, ref)
    if (!cache.isServed) return

    // The barrier waits for a uid, so a bare name is first resolved to one. A cache that lags may lack the object, or
    // show an earlier one that was already going.
    let found = readThrough(reconcile.writes, cache, ref)
    if (!ref.uid && (!found || found.metadata.deletionTimestamp)) {
      found = await readFromStore(reconcile, cache, ref)
      if (found) cache.checkAdmits(found)
    }
    const { namespace, name, resourceVersion, uid = found?.metadata.uid } = ref
    const { deletionTimestamp, deletionGracePeriodSeconds = 0 } = (found?.metadata.uid === uid && found?.metadata) || {}
    const isSooner = (options.gracePeriodSeconds ?? Infinity) < deletionGracePeriodSeconds
    if (uid === undefined || (deletionTimestamp && !isSooner)) return

    const method = verb === 'evict' && storage.evict ? 'evict' : 'delete'
    const send = (target: DeleteTarget, how: WriteOptions): Promise<void> =>
      storage[method]!(kind, target, { ...how, ...options })
    try {
      await this.send(reconcile, cache, verb, { namespace, name, uid, resourceVersion }, options.dryRun, send, options)
    } catch (error) {
      if (!(error instanceof NotFoundError)) throw error
    }
  }

  /**
   * Writes the primary's status or finalizers. After a conflict it reads the object again and calls `change` again, so
   * that others' edits stay and the reconcile need not be repeated. `change` returns undefined to write nothing.
   */
  async rewritePrimary(
    reconcile: Reconcile,
    verb: 'update' | 'updateStatus',
    change: (current: StoredObject) => Promise<AnyDraft | undefined> | AnyDraft | undefined,
  ): Promise<StoredObject> {
    const { primaryCache: cache, ref, writes, primary } = reconcile
    let current = cache.isTrimmed ? writes.lastWritten(cache, ref) : readThrough(writes, cache, ref)
    for (let attempt = 1; ; attempt++, current = undefined) {
      current ??= await readFromStore(reconcile, cache, ref)
      if (current?.metadata.uid !== primary!.metadata.uid) {
        throw new ConflictError(`${describeObject(cache.kind, ref)} was deleted during its reconcile`)
      }
      const changed = change(current)
      const draft = changed instanceof Promise ? await changed : changed
      if (!draft) return current
      try {
        return await this.#sendObject(reconcile, cache, verb, draft)
      } catch (error) {
        if (!(error instanceof ConflictError) || attempt === maxAttempts) throw error
      }
    }
  }

  #sendObject(
    reconcile: Reconcile,
    cache: KindCache,
    verb: PutVerb,
    object: AnyDraft,
    dryRun?: boolean,
  ): Promise<StoredObject> {
    return this.send(reconcile, cache, verb, object.metadata as Write['target'], dryRun, (metadata, options) => {
      // Kubernetes lets a status write change the labels of some kinds, which would undo the writes that it was moved past.
      const isMoved = verb === 'updateStatus' && metadata !== object.metadata
      const latest = isMoved ? reconcile.writes.lastWritten(cache, metadata)?.metadata : undefined
      const { resourceVersion } = metadata
      const sent = latest ? { ...latest, resourceVersion } : metadata
      return cache.storage[verb](cache.kind, sent === object.metadata ? object : { ...object, metadata: sent }, options)
    })
  }

  /** Sends and logs a write that is conditional on `given`. */
  async send<Response extends StoredObject | void>(
    reconcile: Reconcile,
    cache: KindCache,
    verb: WriteVerb,
    given: Write['target'],
    dryRun: boolean | undefined,
    call: (target: Write['target'], options: WriteOptions) => Promise<Response>,
    removal: RemovalOptions = {},
  ): Promise<Response> {
    const { caches, observer } = this.#parts
    const { signal, guard, writes } = reconcile
    signal.throwIfAborted()
    if (reconcile.notSynced) throw reconcile.notSynced
    guard.check()

    const version = given.resourceVersion && writes.advance(cache, verb, given, given.resourceVersion)
    const target = version === given.resourceVersion ? given : { ...given, resourceVersion: version }
    // The Lease is in the runtime's own store, so no other can check it.
    const fence = cache.storage.capabilities.fencing && !cache.storageName ? guard.fence : undefined
    const options = { signal, fence, manager: this.#manager, dryRun }
    if (dryRun) return call(target, options)

    // Each of the controller's views of these objects must see the write before the key runs again.
    const baselines: Baseline[] = []
    for (const view of caches.all) {
      const informer = view.isSiblingOf(cache) && view.informerFor(target.namespace)
      if (!informer) continue
      const wasRejected = informer.rejection(target) !== undefined
      baselines.push({ cache: view, informer, revision: informer.revision, object: informer.get(target), wasRejected })
    }
    const key = keyOf(target.name === undefined ? { ...target, name: '' } : target)
    const write: Write = { verb, collection: cache.collection, key, target, baselines, outcome: undefined }
    writes.add(write)

    const info = { run: reconcile.info, verb, kind: cache.kind, object: `${cache.kind.kind} ${key}` }
    observer.onEvent({ type: 'writeStarted', write: info })
    try {
      const object = await observer.aroundWrite(info, () => call(target, options))
      write.outcome = object
        ? { type: 'written', object: deepFreeze<StoredObject>(object) }
        : this.#deleted(lingers(cache, removal))
      observer.onEvent({ type: 'writeEnded', write: info })
      return object
    } catch (error) {
      write.outcome =
        isDeletion(verb) && error instanceof NotFoundError ? this.#deleted(false) : { type: classify(error, target) }
      observer.onEvent({ type: 'writeEnded', write: info, error: toError(error) })
      throw error
    } finally {
      if (write.outcome?.type !== 'refused') caches.noteWrite(cache)
    }
  }

  #deleted(mayLinger: boolean): WriteOutcome {
    return { type: 'deleted', timestamp: formatTimestamp(this.#parts.clock.now()), lingers: mayLinger }
  }
}

/** Kubernetes gives a pod time to stop, and first empties a namespace or a CRD. */
const slowToGo = new Set(['pods', 'namespaces', 'customresourcedefinitions.apiextensions.k8s.io'])

/** Whether a deleted object may stay for a while, even if it had no finalizer. */
function lingers(
  { resource, storage }: KindCache,
  { propagation = 'Background', gracePeriodSeconds }: RemovalOptions,
): boolean {
  if (propagation !== 'Background') return true
  return (
    storage.capabilities.builtInValidation &&
    slowToGo.has(resource) &&
    !(resource === 'pods' && gracePeriodSeconds === 0)
  )
}

function classify(error: unknown, target: ObjectMeta): 'conflict' | 'refused' | 'unknown' {
  if (error instanceof NotFoundError && target.resourceVersion) return 'conflict'
  // A write that names no version can still get a conflict from Kubernetes, over a ResourceQuota that it must update.
  if (error instanceof ConflictError) return target.resourceVersion || target.uid ? 'conflict' : 'refused'
  if (error instanceof AlreadyExistsError) return 'conflict'
  return error instanceof StorageError && !error.mayHaveWritten ? 'refused' : 'unknown'
}

/** As Kubernetes does it: five characters that spell no words, within the 63 that a label can hold. */
function generatedName(prefix: string, random: () => number): string {
  const alphabet = 'bcdfghjklmnpqrstvwxz2456789'
  return (
    prefix.slice(0, 58) + Array.from({ length: 5 }, () => alphabet[Math.floor(random() * alphabet.length)]).join('')
  )
}
