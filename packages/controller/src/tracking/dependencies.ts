import { type Filter, jsonEqual, type StoredObject } from '@reconcilekit/core'
import { parseFieldSelector, parseLabelSelector } from '@reconcilekit/core/adapter'
import { copyJson } from '@reconcilekit/core/internal'
import type { KindCache } from '../caches/kind-cache.ts'
import { ownerUidOf } from '../caches/owners.ts'
import { type ObjectChange, takeIn } from './object-change.ts'
import { type IndexTerm, SelectorIndex } from './selector-index.ts'
import {
  type Access,
  type CacheIndex,
  depend,
  type Dependent,
  nextSubject,
  type Select,
  type Sort,
  Subject,
  unlink,
  wholeOnly,
} from './subjects.ts'

/** What each key of one controller has read and written, inverted so that a change finds its keys. */
export class Dependencies {
  readonly #byCache = new Map<KindCache, CacheIndex>()
  readonly #onUnused: (cache: KindCache) => void

  /** @param onUnused Called when the last dependency on a cache goes. */
  constructor(onUnused: (cache: KindCache) => void) {
    this.#onUnused = onUnused
  }

  /** Records that a key depends on one object, present or not. */
  addObject(dependent: Dependent, cache: KindCache, objectKey: string, via: Access, select?: Select): void {
    depend(dependent, this.#subject(dependent, cache, via, objectKey), select)
  }

  /** Records that a key depends on the objects that an owner controls. */
  addChildren(dependent: Dependent, cache: KindCache, ownerUid: string): void {
    depend(dependent, this.#subject(dependent, cache, 'children', ownerUid))
  }

  /** Records that a key depends on whether a kind is served. */
  addKind(dependent: Dependent, cache: KindCache): void {
    depend(dependent, this.#subject(dependent, cache, 'kind', ''))
  }

  /** Records that a key depends on all the objects that match a filter, now or later. */
  addList(
    dependent: Dependent,
    cache: KindCache,
    filter: Filter,
    term?: IndexTerm,
    select?: Select,
  ): Pick<Subject, 'result' | 'keep' | 'hasMetInvalid'> {
    const next = nextSubject(dependent, cache, 'lists')
    const isNext = next && jsonEqual(next.selector!.filter, filter) && isSameTerm(next.selector!.index, term)
    const subject = isNext ? next : this.#list(cache, filter, term)
    depend(dependent, subject, select)
    return subject
  }

  /** Ends a successful reconcile: what it touched replaces what earlier ones did. */
  replace(dependent: Dependent): void {
    const { dependencies } = dependent
    if (!dependencies) return
    dependent.nextDependency = 0
    let kept = 0
    for (const dependency of dependencies) {
      dependency.settled = dependency.current
      dependency.current = undefined
      if (dependency.settled) dependencies[(dependency.place = kept++)] = dependency
      else unlink(dependency)
    }
    if (kept < dependencies.length) dependencies.length = kept
  }

  /** Ends a failed reconcile: it may have stopped early, so what earlier ones touched still counts. */
  extend(dependent: Dependent): void {
    dependent.nextDependency = 0
    for (const dependency of dependent.dependencies ?? []) {
      const { current, settled = [] } = dependency
      if (!current) continue
      const parts = [...new Set([...settled, ...current])]
      // Each retry can bring new closures, and they must not pile up.
      dependency.settled = parts.length > 2 * current.length + 8 ? wholeOnly : parts
      dependency.current = undefined
    }
  }

  drop(dependent: Dependent): void {
    dependent.dependencies?.forEach(unlink)
    dependent.dependencies = undefined
  }

  /** The keys whose reads may give another result when an object turns invalid, or stops being so. */
  affectedByValidity(cache: KindCache, objectKey: string): string[] {
    const index = this.#byCache.get(cache)
    if (!index) return []
    const { read, write, lists, children } = index
    // Asking which lists match costs more than waking them all, once many objects are invalid.
    const isWidespread = lists.size > 0 && cache.rejections().length > 100
    const subjects = [read.get(objectKey), write.get(objectKey), ...children.values()]
    for (const list of lists.values()) {
      if (list.hasMetInvalid || isWidespread || cache.rejections(list.selector!.filter).length > 0) subjects.push(list)
      // The keys that this wakes will set it again, if it still holds.
      list.hasMetInvalid = false
    }
    return keysOf(subjects)
  }

  /** The keys that asked whether a kind is served. */
  affectedByAvailability(cache: KindCache): string[] {
    return keysOf([this.#byCache.get(cache)?.kind.get('')])
  }

  /**
   * Takes in a change, and visits the dependencies whose result it alters. `before` is absent for an add, and `after`
   * for a delete.
   */
  forEachAffected(
    cache: KindCache,
    objectKey: string,
    before: StoredObject | undefined,
    after: StoredObject | undefined,
    visit: (key: string, via: Access) => void,
  ): void {
    const index = this.#byCache.get(cache)
    if (!index) return
    const change: ObjectChange = { before, after, visit, select: undefined, differs: false, verdicts: undefined }
    if (index.read.size > 0) takeIn(index.read.get(objectKey), change)
    if (index.write.size > 0) takeIn(index.write.get(objectKey), change)
    if (index.children.size > 0) {
      for (const version of [before, after]) takeIn(version && index.children.get(ownerUidOf(version) ?? ''), change)
    }
    if (index.lists.size > 0) for (const list of index.bySelector.candidates(before, after)) takeIn(list, change)
  }

  #subject(dependent: Dependent, cache: KindCache, sort: Sort, id: string): Subject {
    const next = nextSubject(dependent, cache, sort)
    if (next?.id === id) return next
    const index = this.#index(cache)
    let subject = index[sort].get(id)
    if (!subject) index[sort].set(id, (subject = new Subject(index, sort, id)))
    return subject
  }

  #list(cache: KindCache, given: Filter, term: IndexTerm | undefined): Subject {
    const index = this.#index(cache)
    const id = JSON.stringify([given, term])
    let subject = index.lists.get(id)
    if (subject) return subject
    // A trimmed object may lack the fields. A list by them is only allowed if all of the cache's objects agree on them.
    const fields = parseFieldSelector(given.fields).filter(
      ({ field }) => !cache.isTrimmed || /^metadata\.name(space)?$/.test(field),
    )
    const labels = parseLabelSelector(given.labels)
    const selector = { filter: copyJson(given), namespace: given.namespace, labels, fields, index: term }
    index.lists.set(id, (subject = new Subject(index, 'lists', id, selector)))
    index.bySelector.add(selector, subject)
    return subject
  }

  #index(cache: KindCache): CacheIndex {
    let index = this.#byCache.get(cache)
    if (!index) {
      const onEmpty = (): void => (this.#byCache.delete(cache), this.#onUnused(cache))
      const subjects = { read: new Map(), write: new Map(), lists: new Map(), children: new Map(), kind: new Map() }
      index = { cache, size: 0, keptObjects: 0, onEmpty, ...subjects, bySelector: new SelectorIndex() }
      this.#byCache.set(cache, index)
    }
    return index
  }
}

/** Whether the current reconcile of a key has read any of a cache's objects. */
export function hasRead({ dependencies = [] }: Dependent, cache: KindCache): boolean {
  return dependencies.some(
    ({ current, subject: { index, sort } }) =>
      current && sort !== 'write' && sort !== 'kind' && index.cache.isSiblingOf(cache),
  )
}

function keysOf(subjects: readonly (Subject | undefined)[]): string[] {
  return subjects.flatMap((subject) => subject?.dependents().map(({ dependent }) => dependent.key) ?? [])
}

function isSameTerm(a: IndexTerm | undefined, b: IndexTerm | undefined): boolean {
  return a?.name === b?.name && a?.value === b?.value
}
