import type { Labels, StoredObject } from '@reconcilekit/core'
import { fieldValue } from '@reconcilekit/core/adapter'
import { matchesQuery, ownValue, type Query } from '@reconcilekit/core/internal'
import { Buckets } from './buckets.ts'

/** An object that is fit to cache. */
export interface Entry {
  readonly object: StoredObject
  /** What each index function returned. Removal uses these, so it does not depend on the functions being pure. */
  readonly indexValues: readonly (readonly string[])[]
}

export const noIndexValues: Entry['indexValues'] = []

/** The indexes hold slots, so an update touches only those whose values changed. */
type Slot = { -readonly [Field in keyof Entry]: Entry[Field] }

/** An index that is built when a query first needs it, and kept up from then on. */
interface LazyIndex {
  readonly buckets: Buckets<Slot>
  readonly extract: (object: StoredObject) => string
}

/** No label has this value, so it stands for an absent label. */
const noLabel = '/'
/** Scanning this many candidates costs too little to be worth another index. */
const fewCandidates = 16

/** Objects by key, namespace, label, field and the user's indexes. */
export class Indexer {
  readonly #slots = new Map<string, Slot>()
  readonly #byLabel = new Map<string, Buckets<Slot>>()
  readonly #lazy = new Map<string, LazyIndex>()
  readonly #indexNames: readonly string[]
  readonly #indexes: readonly Buckets<Slot>[]

  constructor(indexNames: readonly string[]) {
    this.#indexNames = indexNames
    this.#indexes = indexNames.map(() => new Buckets())
  }

  /** For a new list, which then fills the indexes that queries have needed as it comes in, and not all at once. */
  emptyCopy(): Indexer {
    const copy = new Indexer(this.#indexNames)
    for (const [name, { extract }] of this.#lazy) copy.#lazyIndex(name, extract)
    return copy
  }

  get contents(): ReadonlyMap<string, Entry> {
    return this.#slots
  }

  get(key: string): StoredObject | undefined {
    return this.#slots.get(key)?.object
  }

  set(key: string, { object, indexValues }: Entry): void {
    const { labels } = object.metadata
    let slot = this.#slots.get(key)
    if (slot) {
      this.#relabel(slot, slot.object.metadata.labels, labels)
      this.#reindex(slot, slot.indexValues, indexValues)
      this.#refile(slot, slot.object, object)
      slot.object = object
      slot.indexValues = indexValues
    } else {
      slot = { object, indexValues }
      this.#slots.set(key, slot)
      this.#relabel(slot, undefined, labels)
      this.#reindex(slot, noIndexValues, indexValues)
      this.#refile(slot, undefined, object)
    }
  }

  delete(key: string): void {
    const slot = this.#slots.get(key)
    if (!slot) return
    this.#slots.delete(key)
    this.#relabel(slot, slot.object.metadata.labels, undefined)
    this.#reindex(slot, slot.indexValues, noIndexValues)
    this.#refile(slot, slot.object, undefined)
  }

  /** Scans the candidates of the one term that has the fewest. */
  list(query: Query): StoredObject[] {
    let fewest = this.#slots.size
    let candidates = (): Iterable<Slot>[] => [this.#slots.values()]
    /** What is left to check of the candidates. */
    let rest = query
    const consider = (buckets: Buckets<Slot>, values: readonly string[], mode: 'only' | 'except'): boolean => {
      const named = values.length > 1 ? [...new Set(values)] : values
      const sum = named.reduce((total, value) => total + buckets.count(value), 0)
      const count = mode === 'only' ? sum : buckets.size - sum
      if (count >= fewest) return false
      fewest = count
      rest = query
      candidates = () =>
        (mode === 'only' ? named : [...buckets.values()].filter((value) => !named.includes(value))).map((value) =>
          buckets.get(value),
        )
      return true
    }

    for (const { key, operator, values } of query.labels) {
      if (operator === 'NotIn' || operator === 'DoesNotExist') continue
      const buckets = this.#byLabel.get(key)
      if (!buckets) return []
      if (operator === 'In') consider(buckets, values, 'only')
      else consider(buckets, [], 'except')
    }
    if (query.namespace !== undefined && fewest > fewCandidates) {
      const buckets = this.#lazyIndex('namespace', ({ metadata }) => metadata.namespace ?? '')
      consider(buckets, [query.namespace], 'only')
    }
    for (const term of query.fields) {
      if (fewest <= fewCandidates) break
      const { field, operator, value } = term
      const buckets = this.#lazyIndex(`field ${field}`, (object) => fieldValue(object, field))
      if (consider(buckets, [value], operator === '=' ? 'only' : 'except')) {
        rest = { ...query, fields: query.fields.filter((other) => other !== term) }
      }
    }
    for (const { key, operator, values } of query.labels) {
      if (fewest <= fewCandidates || (operator !== 'NotIn' && operator !== 'DoesNotExist')) continue
      // Every index costs each later event something, and one for a rare label would rule out little.
      if (4 * (this.#byLabel.get(key)?.size ?? 0) < fewest) continue
      const buckets = this.#lazyIndex(`label ${key}`, ({ metadata }) => ownValue(metadata.labels, key) ?? noLabel)
      if (operator === 'NotIn') consider(buckets, values, 'except')
      else consider(buckets, [noLabel], 'only')
    }

    const found: StoredObject[] = []
    for (const slots of candidates()) {
      for (const { object } of slots) if (matchesQuery(rest, object)) found.push(object)
    }
    return found
  }

  byIndex(name: string, value: string): StoredObject[] {
    const index = this.#indexes[this.#indexNames.indexOf(name)]
    if (!index) {
      throw new RangeError(`There is no index ${JSON.stringify(name)}, only ${JSON.stringify(this.#indexNames)}`)
    }
    return Array.from(index.get(value), ({ object }) => object)
  }

  #lazyIndex(name: string, extract: (object: StoredObject) => string): Buckets<Slot> {
    let index = this.#lazy.get(name)
    if (!index) {
      this.#lazy.set(name, (index = { buckets: new Buckets(), extract }))
      for (const slot of this.#slots.values()) index.buckets.add(extract(slot.object), slot)
    }
    return index.buckets
  }

  #refile(slot: Slot, before: StoredObject | undefined, after: StoredObject | undefined): void {
    if (this.#lazy.size === 0) return
    for (const { buckets, extract } of this.#lazy.values()) {
      const from = before && extract(before)
      const to = after && extract(after)
      if (from === to) continue
      if (from !== undefined) buckets.remove(from, slot)
      if (to !== undefined) buckets.add(to, slot)
    }
  }

  #relabel(slot: Slot, before: Labels | undefined, after: Labels | undefined): void {
    if (before === after) return
    for (const label in before) {
      const buckets = this.#byLabel.get(label)
      if (!buckets || before[label] === after?.[label]) continue
      buckets.remove(before[label]!, slot)
      if (buckets.size === 0) this.#byLabel.delete(label)
    }
    for (const label in after) {
      let buckets = this.#byLabel.get(label)
      if (!buckets) this.#byLabel.set(label, (buckets = new Buckets()))
      if (after[label] !== undefined) buckets.add(after[label], slot)
    }
  }

  #reindex(slot: Slot, before: Entry['indexValues'], after: Entry['indexValues']): void {
    if (before === after) return
    this.#indexes.forEach((index, i) => {
      if (before[i] === after[i]) return
      for (const value of before[i] ?? []) index.remove(value, slot)
      for (const value of after[i] ?? []) index.add(value, slot)
    })
  }
}
