import { jsonEqual, keyOf, type ObjectRef, type StoredObject, toError } from '@reconcilekit/core'
import { checkRef, groupOf } from '@reconcilekit/core/adapter'
import type { Change } from '@reconcilekit/informer'
import type { Controller } from '../api/controller.ts'
import type { Emit } from '../api/observer.ts'
import { retryAnnotation } from '../api/retry.ts'
import type { DeclaredCaches } from '../caches/declared-caches.ts'
import type { KindCache } from '../caches/kind-cache.ts'
import { heldChildrenPrefix, labelOwnerOf } from '../caches/owners.ts'
import type { Dependencies } from './dependencies.ts'
import type { Access } from './subjects.ts'

/** A change on its way to one key. */
export interface RoutedChange {
  readonly cache: KindCache
  readonly change: Change<StoredObject>
  /** The key asked for this object by a read or a mapping. */
  wasRead: boolean
  /** The key's last reconcile wrote this object, or would have if it had differed. */
  wasWritten: boolean
  /** The object is the key's own. */
  readonly isPrimary: boolean
  /** It is the key's own, and what is wanted of it has changed. */
  readonly altersSpec: boolean
  /** It is the key's own, and now needs the finalizer or no longer does. */
  readonly altersFinalizer: boolean
  /** It is the key's own, and its `retryAnnotation` has a new value. */
  readonly asksForRetry: boolean
}

/** Finds the keys of one controller that a change concerns. */
export class Router {
  readonly #controller: Controller
  readonly #caches: DeclaredCaches
  readonly #dependencies: Dependencies
  readonly #emit: Emit

  constructor(controller: Controller, caches: DeclaredCaches, dependencies: Dependencies, emit: Emit) {
    this.#controller = controller
    this.#caches = caches
    this.#dependencies = dependencies
    this.#emit = emit
  }

  /** Visits the keys that need a first reconcile because a cache holds this object. */
  forEachInitialKey(cache: KindCache, { key, object }: Change<StoredObject>, visit: (key: string) => void): void {
    if (cache === this.#caches.primary) visit(key)
    if (this.#holdsChildrenOfRows(cache)) this.#forEachOwner(cache, object, visit)
    this.#forEachMapped(cache, object, visit)
  }

  /** Visits those keys for all that the caches hold. */
  forEachKey(visit: (key: string) => void): void {
    for (const { metadata } of this.#caches.primary.list()) visit(keyOf(metadata))
    for (const cache of this.#caches.written.filter((one) => this.#holdsChildrenOfRows(one))) {
      for (const object of cache.list()) this.#forEachOwner(cache, object, visit)
    }
    for (const cache of new Set(this.#controller.watches.map(({ kind }) => this.#caches.of(kind, 'read')))) {
      for (const object of cache.list()) this.#forEachMapped(cache, object, visit)
    }
  }

  route(cache: KindCache, change: Change<StoredObject>, deliver: (key: string, routed: RoutedChange) => void): void {
    const { type, key: objectKey, object, old } = change
    const after = type === 'delete' ? undefined : object
    const isOfPrimary = cache === this.#caches.primary
    const altersFinalizer = isOfPrimary && type === 'update' && this.#altersFinalizer(old, object)
    const asksForRetry = isOfPrimary && type === 'update' && hasNewRetry(old, object)
    // Most changes concern one key, which is not worth a map.
    let firstKey: string | undefined
    let first: RoutedChange | undefined
    let others: Map<string, RoutedChange> | undefined
    const reach = (key: string, via?: Access): void => {
      let routed = key === firstKey ? first : others?.get(key)
      if (!routed) {
        const isPrimary = isOfPrimary && key === objectKey
        routed = {
          cache,
          change,
          wasRead: false,
          wasWritten: false,
          isPrimary,
          altersSpec: isPrimary && (!old || !after || isSpecChange(old, after)),
          altersFinalizer: isPrimary && altersFinalizer,
          asksForRetry: isPrimary && asksForRetry,
        }
        if (first) (others ??= new Map()).set(key, routed)
        firstKey ??= key
        first ??= routed
      }
      if (via === 'read') routed.wasRead = true
      if (via === 'write') routed.wasWritten = true
    }

    if (isOfPrimary && (!old || !after || altersFinalizer || asksForRetry || this.#passesFilter(old, after)))
      reach(objectKey)
    if (old && !hasSameOwners(old, object)) this.#forEachOwner(cache, old, reach)
    this.#forEachOwner(cache, object, reach)
    if (this.#controller.watches.length > 0) {
      if (old) this.#forEachMapped(cache, old, reach)
      this.#forEachMapped(cache, object, reach)
    }
    this.#dependencies.forEachAffected(cache, objectKey, old, after, reach)
    if (first) deliver(firstKey!, first)
    if (others) for (const [key, routed] of others) deliver(key, routed)
  }

  /** The keys to wake when an object turns invalid, or valid again. */
  keysForValidity(cache: KindCache, objectKey: string): string[] {
    const keys = this.#dependencies.affectedByValidity(cache, objectKey)
    return cache === this.#caches.primary ? [objectKey, ...keys] : keys
  }

  /** The key of a primary that the user names. */
  keyFor(ref: ObjectRef): string {
    const { kind } = this.#caches.primary
    const named = { namespace: kind.namespaced ? ref.namespace : undefined, name: ref.name }
    if (!kind.polling) checkRef(kind, named)
    else if (typeof named.name !== 'string' || (kind.namespaced && !named.namespace)) {
      throw new TypeError(`Name a ${kind.kind} by a string${kind.namespaced ? ', and its namespace' : ''}`)
    }
    return keyOf(named)
  }

  /** A polled row that was deleted while no process ran is known only by its children. */
  #holdsChildrenOfRows(cache: KindCache): boolean {
    return !!this.#caches.primary.kind.polling && this.#caches.written.includes(cache)
  }

  #altersFinalizer(before: StoredObject, after: StoredObject): boolean {
    const { finalizer } = this.#controller
    try {
      return finalizer?.when?.(before) !== finalizer?.when?.(after)
    } catch {
      // The reconcile will meet the same error, and report it.
      return true
    }
  }

  #passesFilter(before: StoredObject, after: StoredObject): boolean {
    const { name, filter, finalizer } = this.#controller
    if (!filter || before.metadata.deletionTimestamp !== after.metadata.deletionTimestamp) return true
    const hasFinalizer = finalizer ?? before.metadata.finalizers?.includes(heldChildrenPrefix + name)
    if (hasFinalizer && !jsonEqual(before.metadata.finalizers, after.metadata.finalizers)) return true
    try {
      return filter(before, after)
    } catch (error) {
      this.#report('A change filter threw', error)
      return true
    }
  }

  #forEachOwner(cache: KindCache, { metadata }: StoredObject, visit: (key: string) => void): void {
    const { kind, resource, storage } = this.#caches.primary
    const byLabel = labelOwnerOf(metadata)
    if (byLabel?.resource === resource && byLabel.key.includes('/') === kind.namespaced) visit(byLabel.key)
    const { namespace, ownerReferences } = metadata
    if (!ownerReferences || cache.storage !== storage) return
    for (let i = 0; i < ownerReferences.length; i++) {
      const { apiVersion, kind: ownerKind, name } = ownerReferences[i]!
      if (ownerKind !== kind.kind || groupOf(apiVersion) !== kind.group) continue
      if (!kind.namespaced) visit(name)
      else if (namespace !== undefined) visit(keyOf({ namespace, name }))
    }
  }

  #forEachMapped(cache: KindCache, object: StoredObject, visit: (key: string, via: Access) => void): void {
    for (const { kind, toRefs } of this.#controller.watches) {
      if (this.#caches.of(kind, 'read') !== cache) continue
      try {
        for (const ref of toRefs(object)) visit(this.keyFor(ref), 'read')
      } catch (error) {
        this.#report(`A mapping of ${cache.resource} threw`, error)
      }
    }
  }

  #report(message: string, error: unknown): void {
    this.#emit({ type: 'error', controller: this.#controller.name, message, error: toError(error) })
  }
}

/** A cache shares the parts that two versions have in common. */
function hasSameOwners({ metadata: before }: StoredObject, { metadata: after }: StoredObject): boolean {
  return before.ownerReferences === after.ownerReferences && !labelOwnerOf(before)
}

function hasNewRetry(before: StoredObject, after: StoredObject): boolean {
  const request = after.metadata.annotations?.[retryAnnotation]
  return request !== undefined && request !== before.metadata.annotations?.[retryAnnotation]
}

/** Whether the desired state differs. On a kind that has no generation, that is everything but metadata and status. */
export function isSpecChange(before: StoredObject, after: StoredObject): boolean {
  if (before.metadata.deletionTimestamp !== after.metadata.deletionTimestamp) return true
  if (after.metadata.generation !== undefined) return before.metadata.generation !== after.metadata.generation
  return !hasSameSpec(before, after)
}

/** Whether two versions are equal apart from their metadata and status. */
export function hasSameSpec(before: StoredObject, after: StoredObject): boolean {
  const ignored = { metadata: undefined, status: undefined }
  return jsonEqual({ ...before, ...ignored }, { ...after, ...ignored })
}
