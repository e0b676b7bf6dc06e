// The links between keys and the things that they depend on.
import type { Filter, StoredObject } from '@reconcilekit/core'
import type { KindCache } from '../caches/kind-cache.ts'
import { ListResult } from './list-result.ts'
import type { Selector, SelectorIndex } from './selector-index.ts'

/** The only part of an object that matters to a key. */
export type Select = (object: StoredObject) => unknown

/** How a reconcile touched something. */
export type Access = 'read' | 'write'

/** The part of a key's record that holds its dependencies. */
export interface Dependent {
  readonly key: string
  dependencies: Dependency[] | undefined
  /** The place of the one that the current reconcile will touch next, if it does what the last one did. */
  nextDependency: number
}

/** That one key depends on one subject. A reconcile that touches the same again reuses it. */
export interface Dependency {
  readonly dependent: Dependent
  readonly subject: Subject
  /** In its dependent's list. */
  place: number
  /** The parts that the current reconcile asked for, if it has. */
  current: Select[] | undefined
  /** The parts that finished reconciles asked for. */
  settled: Select[] | undefined
}

/** `read` and `write` are of one object, by its key. `children` are by their owner's uid, and `kind` is its being served. */
export type Sort = Access | 'lists' | 'children' | 'kind'

interface ListSelector extends Selector {
  /** As it was asked for. */
  readonly filter: Filter
}

/** Something that keys depend on. It is in its index for as long as any does. */
export class Subject {
  readonly index: CacheIndex
  readonly sort: Sort
  /** For a list, its filter as text. */
  readonly id: string
  /** For a list. */
  readonly selector: ListSelector | undefined
  /** An invalid object has matched the list. */
  hasMetInvalid = false
  result: ListResult | undefined
  /** Most subjects have one dependent, which is not worth a map. */
  first: Dependency | undefined
  others: Map<Dependent, Dependency> | undefined

  constructor(index: CacheIndex, sort: Sort, id: string, selector?: ListSelector) {
    this.index = index
    this.id = id
    this.sort = sort
    index.size++
    this.selector = selector
  }

  /** Keeps a list's result, unless lists that overlap would hold the cache many times over. */
  keep(sorted: readonly StoredObject[]): void {
    const { index } = this
    if (this.result || index.keptObjects + sorted.length > 4 * index.cache.size) return
    index.keptObjects += sorted.length
    this.result = new ListResult(sorted.slice())
  }

  dependents(): Dependency[] {
    return [...(this.first ? [this.first] : []), ...(this.others?.values() ?? [])]
  }
}

export interface CacheIndex extends Record<Sort, Map<string, Subject>> {
  /** How many subjects there are. */
  size: number
  /** How many objects the lists' results hold. */
  keptObjects: number
  readonly onEmpty: () => void
  readonly cache: KindCache
  readonly bySelector: SelectorIndex<Subject>
}

export const whole: Select = (object) => object
/** Shared, so never changed. */
export const wholeOnly: Select[] = [whole]

/** Most reconciles touch what the last one did, in the same order, which spares them the look-ups. */
export function nextSubject(dependent: Dependent, cache: KindCache, sort: Sort): Subject | undefined {
  const subject = dependent.dependencies?.[dependent.nextDependency]?.subject
  return subject?.sort === sort && subject.index.cache === cache ? subject : undefined
}

export function depend(dependent: Dependent, subject: Subject, select: Select = whole): void {
  const next = dependent.dependencies?.[dependent.nextDependency]
  const dependency = next?.subject === subject ? next : link(dependent, subject)
  const { current, settled } = dependency
  dependent.nextDependency = dependency.place + 1
  if (select === whole) dependency.current = wholeOnly
  else if (!current) dependency.current = settled?.length === 1 && settled[0] === select ? settled : [select]
  else if (current === wholeOnly || current.at(-1) === select) return
  else if (current === settled) dependency.current = [...current, select]
  else current.push(select)
}

/** Finds the dependency of a key on a subject, or adds it. */
function link(dependent: Dependent, subject: Subject): Dependency {
  const known = subject.first?.dependent === dependent ? subject.first : subject.others?.get(dependent)
  if (known) return known
  const { dependencies } = dependent
  const added = { dependent, subject, place: dependencies?.length ?? 0, current: undefined, settled: undefined }
  if (subject.first) (subject.others ??= new Map()).set(dependent, added)
  else subject.first = added
  // `push` leaves room for sixteen more, and most keys have a few.
  if (!dependencies || dependencies.length < 4)
    dependent.dependencies = dependencies?.toSpliced(added.place, 0, added) ?? [added]
  else dependencies.push(added)
  return added
}

export function unlink(dependency: Dependency): void {
  const { subject } = dependency
  if (subject.first === dependency) subject.first = undefined
  else subject.others!.delete(dependency.dependent)
  if (subject.first || subject.others?.size) return
  const { index, id, sort, selector } = subject
  index[sort].delete(id)
  index.keptObjects -= subject.result?.objects.length ?? 0
  if (selector) index.bySelector.remove(selector, subject)
  if (--index.size === 0) index.onEmpty()
}
