import {
  type Filter,
  InvalidError,
  keyOf,
  type ObjectRef,
  parseKey,
  type StoredObject,
  UnsupportedError,
} from '@reconcilekit/core'
import { checkOptions, describeObject, isRecord, trim } from '@reconcilekit/core/adapter'
import { checkSchema, deepFreeze, ownValue } from '@reconcilekit/core/internal'
import type { Rejection } from '@reconcilekit/informer'
import type { ListFilter, SkipOptions } from '../api/context.ts'
import { viewOptions } from '../api/view.ts'
import type { KindCache } from '../caches/kind-cache.ts'
import { heldChildrenPrefix } from '../caches/owners.ts'
import type { SyncGate } from '../caches/sync-gate.ts'
import { childrenThrough, listThrough, readThrough } from '../consistency/overlay.ts'
import type { Dependencies } from '../tracking/dependencies.ts'
import type { Select } from '../tracking/subjects.ts'
import { byKey } from '../tracking/list-result.ts'
import type { IndexTerm } from '../tracking/selector-index.ts'
import type { Reconcile } from './reconcile.ts'

interface Selecting {
  readonly select?: Select
}

const listOptions = ['namespace', 'labels', 'fields', 'index', 'select', 'skipInvalid'] as const

/** The tracked reads of one controller. */
export class Reader {
  readonly #gate: SyncGate
  readonly #dependencies: Dependencies

  constructor(gate: SyncGate, dependencies: Dependencies) {
    this.#gate = gate
    this.#dependencies = dependencies
  }

  get(reconcile: Reconcile, cache: KindCache, given: ObjectRef, options?: Selecting): unknown {
    checkOptions('ctx.get', options, ['select'])
    checkCached(cache)
    const select = options?.select
    const ref = this.track(reconcile, cache, given, select)
    const rejection = cache.rejection(ref)
    if (rejection) throw new InvalidError(`${describeObject(cache.kind, ref)} is invalid`, { cause: rejection })
    const object = readThrough(reconcile.writes, cache, ref)
    if (!object) (reconcile.readAsAbsent ??= new Set()).add(cache.idOf(ref))
    return object && select ? pick(object, select) : object
  }

  list(reconcile: Reconcile, cache: KindCache, options: ListFilter & Selecting = {}): unknown[] {
    checkOptions('ctx.list', options, listOptions)
    const { namespace, labels, fields, select } = options
    const filter = { namespace, labels, fields }
    const index = options.index && indexTerm(cache, options)
    this.#require(reconcile, cache, namespace)
    const invalid = cache.rejections(filter)
    const list = this.#dependencies.addList(reconcile.key, cache, filter, index, select)
    if (invalid.length > 0) list.hasMetInvalid = true
    // Events do not show a trimmed object's fields, nor this reconcile's writes, nor at once all that a relist found.
    const isAsEventsShow =
      !(fields !== undefined && cache.isTrimmed) && !reconcile.writes.touches(cache) && !cache.isEmitting(namespace)
    const kept = isAsEventsShow ? list.result : undefined
    // An order that depended on the cache's history would leak into what controllers write.
    const objects = kept?.objects ?? listThrough(reconcile.writes, cache, filter, index).sort(byKey)
    if (isAsEventsShow) list.keep(objects)
    if (!options.skipInvalid) checkComplete(cache, invalid, index ? undefined : objects)
    if (!select) return kept ? objects.slice() : objects
    return kept?.map(select, pick) ?? objects.map((object) => pick(object, select))
  }

  children(reconcile: Reconcile, cache: KindCache, options?: SkipOptions): StoredObject[] {
    checkOptions('ctx.children', options, ['skipInvalid'])
    const { uid, namespace, finalizers } = reconcile.primary!.metadata
    // Only a primary that holds children by label has any outside its namespace.
    const isAnywhere = !cache.kind.namespaced || finalizers?.some((name) => name.startsWith(heldChildrenPrefix))
    const scope = isAnywhere || !cache.informerFor(namespace) ? undefined : namespace
    this.#require(reconcile, cache, scope)
    this.#dependencies.addChildren(reconcile.key, cache, uid)
    if (!options?.skipInvalid) checkComplete(cache, cache.invalidChildrenOf(uid, scope))
    return childrenThrough(reconcile.writes, cache, uid).sort(byKey)
  }

  serves(reconcile: Reconcile, cache: KindCache): boolean {
    if (!cache.isOptional) return true
    this.#dependencies.addKind(reconcile.key, cache)
    const { namespace } = reconcile.ref
    if (!cache.isServed) this.#gate.require(reconcile, cache, cache.informerFor(namespace) && namespace)
    return cache.isServed
  }

  async fetch(reconcile: Reconcile, cache: KindCache, given: ObjectRef): Promise<StoredObject | undefined> {
    const ref = this.track(reconcile, cache, given)
    const object = cache.isServed ? await readFromStore(reconcile, cache, ref) : undefined
    if (object) cache.checkAdmits(object)
    else (reconcile.readAsAbsent ??= new Set()).add(cache.idOf(ref))
    if (object && cache.kind.schema) await checkSchema(cache.kind.schema, object)
    return deepFreeze(object)
  }

  async fetchList(reconcile: Reconcile, cache: KindCache, filter: Filter = {}): Promise<StoredObject[]> {
    checkOptions('ctx.fetchList', filter, ['namespace', 'labels', 'fields'])
    const { kind, storage } = cache
    const isCached = kind.watchable !== false
    if (isCached) {
      this.#require(reconcile, cache, filter.namespace)
      this.#dependencies.addList(reconcile.key, cache, filter)
    }
    if (!cache.isServed) return []
    const namespaces = isCached && filter.namespace === undefined ? [...cache.informers.keys()] : [filter.namespace]
    const objects: StoredObject[] = []
    for (const namespace of namespaces) {
      const { items, unreadable } = await storage.list(kind, { ...filter, namespace, signal: reconcile.signal })
      if (unreadable) throw new InvalidError(`Cannot list ${cache.resource}, since ${keyOf(unreadable[0]!)} is corrupt`)
      for (const object of items) if (cache.admits(object)) objects.push(deepFreeze<StoredObject>(object))
    }
    if (kind.schema) for (const object of objects) await checkSchema(kind.schema, object)
    return objects.sort(byKey)
  }

  /** Makes the key run again when the object, or the selected part of it, changes. Returns its full name. */
  track(reconcile: Reconcile, cache: KindCache, given: ObjectRef, select?: Select): ObjectRef {
    const { kind, namespaced } = cache.kind
    const ref = reconcile.locate(cache, given)
    if (typeof ref.name !== 'string') throw new TypeError(`Reading a ${kind} needs a name, got ${String(ref.name)}`)
    if (namespaced && ref.namespace === undefined) throw new TypeError(`${kind} ${ref.name} needs a namespace`)
    cache.checkCovers(ref.namespace)
    this.#gate.require(reconcile, cache, ref.namespace)
    this.#dependencies.addObject(reconcile.key, cache, keyOf(ref), 'read', select)
    return ref
  }

  #require(reconcile: Reconcile, cache: KindCache, namespace: string | undefined): void {
    checkCached(cache)
    if (namespace !== undefined) cache.checkCovers(namespace)
    this.#gate.require(reconcile, cache, namespace)
  }
}

function checkCached({ kind }: KindCache): void {
  if (kind.watchable !== false) return
  throw new UnsupportedError(`${kind.kind} cannot be watched, so it has no cache: use ctx.fetch or ctx.fetchList`)
}

/** @throws InvalidError for an invalid object that no earlier, valid version stands for, in `listed` or else in the cache. */
function checkComplete(cache: KindCache, invalid: readonly Rejection[], listed?: readonly StoredObject[]): void {
  if (invalid.length === 0) return
  const known = listed && new Set(listed.map(({ metadata }) => keyOf(metadata)))
  const missing = invalid.find(({ key }) => (known ? !known.has(key) : !cache.get(parseKey(key))))
  if (!missing) return
  const problem = `Cannot list ${cache.resource}, since ${missing.key} is invalid`
  throw new InvalidError(`${problem}: fix it, or pass { skipInvalid: true }`, { cause: missing.error })
}

function indexTerm(cache: KindCache, { index, fields }: ListFilter): IndexTerm {
  const { indexes = {} } = viewOptions(cache.kind)
  const [name = '', ...others] = Object.keys(index!)
  const value = index![name]
  const valuesOf = ownValue(indexes, name)
  if (!valuesOf || typeof value !== 'string' || others.length > 0) {
    const known = Object.keys(indexes).join(', ') || 'it has none'
    throw new TypeError(`index must give a string for one of the indexes of this view of ${cache.kind.kind} (${known})`)
  }
  if (fields !== undefined && cache.isTrimmed)
    throw new UnsupportedError('Cannot select trimmed objects by index and field')
  return { name, value, valuesOf }
}

/** Reads past the cache, without recording a dependency. */
export async function readFromStore(
  reconcile: Reconcile,
  cache: KindCache,
  { namespace, name }: ObjectRef,
): Promise<StoredObject | undefined> {
  const ref = { namespace, name }
  const object = await cache.storage.get(cache.kind, ref, { signal: reconcile.signal })
  // No watch will bring a polled row, so there is nothing to wait for.
  if (cache.kind.polling) return object
  reconcile.writes.lastFetched = object
  if (object && cache.admits(object) && cache.get(ref)?.metadata.uid !== object.metadata.uid && !cache.rejection(ref)) {
    reconcile.writes.entries.push({ cache, object })
  }
  return object
}

/** A part that could pass for the whole object is marked, so that it cannot be written back. */
function pick(object: StoredObject, select: Select): unknown {
  const part = select(object)
  const looksWhole = part !== object && isRecord(part) && isRecord(part.metadata) && 'resourceVersion' in part.metadata
  return looksWhole ? trim(object, part) : part
}
