import { isDeepStrictEqual } from 'node:util'
import { type Filter, jsonEqual, type StoredObject } from '@reconcilekit/core'
import {
  formatFieldSelector,
  formatLabelSelector,
  matchesFields,
  matchesLabels,
  parseFieldSelector,
  parseLabelSelector,
} from '@reconcilekit/core/adapter'
import { copyJson } from '@reconcilekit/core/internal'
import type { KindCache } from '../caches/kind-cache.ts'
import { ownerUidOf } from '../caches/owners.ts'
import { ListResult } from './list-result.ts'
import { type IndexTerm, type Selector, SelectorIndex } from './selector-index.ts'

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
interface Dependency {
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
type Sort = Access | 'lists' | 'children' | 'kind'

interface ListSelector extends Selector {
  /** As it was asked for. */
  readonly filter: Filter
}

/** Something that keys depend on. It is in its index for as long as any does. */
class Subject {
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

interface CacheIndex extends Record<Sort, Map<string, Subject>> {
  /** How many subjects there are. */
  size: number
  /** How many objects the lists' results hold. */
  keptObjects: number
  readonly onEmpty: () => void
  readonly cache: KindCache
  readonly bySelector: SelectorIndex<Subject>
}

const whole: Select = (object) => object
/** Shared, so never changed. */
const wholeOnly: Select[] = [whole]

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

/** Human-readable names of what a key depends on. */
export function describeDependencies(
  dependent: Dependent | undefined,
): Record<'dependencies' | 'reads' | 'writes', string[]> {
  const [all, reads, writes] = [new Set<string>(), new Set<string>(), new Set<string>()]
  for (const { subject } of dependent?.dependencies ?? []) {
    const name = describe(subject)
    all.add(name)
    if (subject.sort === 'write') writes.add(name)
    else reads.add(name)
  }
  return { dependencies: [...all], reads: [...reads], writes: [...writes] }
}

function describe(subject: Subject): string {
  const { kind, collection } = subject.index.cache
  if (subject.sort === 'kind') return `whether ${collection} are served`
  if (subject.sort === 'children') return `its own ${collection}`
  if (!subject.selector) return `${kind.kind} ${subject.id}`
  const { filter, namespace, labels, index } = subject.selector
  const fields = parseFieldSelector(filter.fields)
  let description = `all ${collection}`
  if (namespace !== undefined) description += ` in ${namespace}`
  if (labels.length > 0) description += ` labelled ${formatLabelSelector(labels)}`
  if (fields.length > 0) description += ` where ${formatFieldSelector(fields)}`
  if (index) description += ` with ${index.value} in the index ${index.name}`
  return description
}

function keysOf(subjects: readonly (Subject | undefined)[]): string[] {
  return subjects.flatMap((subject) => subject?.dependents().map(({ dependent }) => dependent.key) ?? [])
}

/** Most reconciles touch what the last one did, in the same order, which spares them the look-ups. */
function nextSubject(dependent: Dependent, cache: KindCache, sort: Sort): Subject | undefined {
  const subject = dependent.dependencies?.[dependent.nextDependency]?.subject
  return subject?.sort === sort && subject.index.cache === cache ? subject : undefined
}

function isSameTerm(a: IndexTerm | undefined, b: IndexTerm | undefined): boolean {
  return a?.name === b?.name && a?.value === b?.value
}

function depend(dependent: Dependent, subject: Subject, select: Select = whole): void {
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
  if (!dependencies || dependencies.length < 4) dependent.dependencies = dependencies?.toSpliced(added.place, 0, added) ?? [added]
  else dependencies.push(added)
  return added
}

function unlink(dependency: Dependency): void {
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

/** A change on its way through the subjects that it may concern. */
interface ObjectChange {
  readonly before: StoredObject | undefined
  readonly after: StoredObject | undefined
  readonly visit: (key: string, via: Access) => void
  /** Whether the part that was last asked about differs, and the same for earlier ones. Many keys share one `select`. */
  select: Select | undefined
  differs: boolean
  verdicts: Map<Select, boolean> | undefined
}

function takeIn(subject: Subject | undefined, change: ObjectChange): void {
  if (!subject) return
  const { index, selector, result, first, others } = subject
  const { before, after } = change
  const was = matches(selector, before)
  const is = matches(selector, after)
  if (!was && !is) return
  if (result) {
    index.keptObjects -= result.objects.length
    result.update(after ?? before!, is)
    index.keptObjects += result.objects.length
  }
  const via = subject.sort === 'write' ? 'write' : 'read'
  if (first && (was !== is || isAltered(first, change))) change.visit(first.dependent.key, via)
  if (!others) return
  for (const one of others.values()) if (was !== is || isAltered(one, change)) change.visit(one.dependent.key, via)
}

function isAltered({ current, settled }: Dependency, change: ObjectChange): boolean {
  return altersAny(current, change) || altersAny(settled, change)
}

function altersAny(selects: readonly Select[] | undefined, change: ObjectChange): boolean {
  if (!selects) return false
  for (const select of selects) {
    if (select === whole) return true
    if (select !== change.select) {
      if (change.select) (change.verdicts ??= new Map()).set(change.select, change.differs)
      change.select = select
      change.differs = change.verdicts?.get(select) ?? differs(select, change.before!, change.after!)
    }
    if (change.differs) return true
  }
  return false
}

function matches(selector: Selector | undefined, object: StoredObject | undefined): boolean {
  if (!object || !selector) return object !== undefined
  const { namespace, labels } = object.metadata
  return (
    (selector.namespace === undefined || selector.namespace === namespace) &&
    matchesLabels(selector.labels, labels) &&
    matchesFields(selector.fields, object) &&
    (selector.index?.valuesOf(object as never).includes(selector.index.value) ?? true)
  )
}

function differs(select: Select, before: StoredObject, after: StoredObject): boolean {
  try {
    const was = select(before)
    const is = select(after)
    // `jsonEqual` finds a difference sooner, but takes any two Maps or Dates to be equal.
    return !Object.is(was, is) && !(jsonEqual(was, is) && isDeepStrictEqual(was, is))
  } catch {
    // The reconcile will meet the same error, and report it.
    return true
  }
}
