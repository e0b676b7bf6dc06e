import type { LabelRequirement, ObjectMeta } from '@reconcilekit/core'
import { type FieldRequirement, fieldValue } from '@reconcilekit/core/adapter'

/** A parsed filter. */
export interface Selector {
  readonly namespace: string | undefined
  readonly labels: readonly LabelRequirement[]
  readonly fields: readonly FieldRequirement[]
  readonly index?: IndexTerm
}

/** Matches the objects for which an index function gives `value`. */
export interface IndexTerm {
  readonly name: string
  readonly value: string
  readonly valuesOf: (object: never) => readonly string[]
}

interface Indexed {
  readonly metadata: ObjectMeta
}

class Node<T> {
  entries: Set<T> | undefined
  /** By label or field, then by value. */
  labels: Map<string, Map<string, Node<T>>> | undefined
  fields: Map<string, Map<string, Node<T>>> | undefined
  indexes: Map<IndexTerm['valuesOf'], Map<string, Node<T>>> | undefined
}

type Step = readonly [branch: 'labels' | 'fields' | 'indexes', key: unknown, value: string]
type Branch<T> = Map<unknown, Map<string, Node<T>>>

/** No label can have this key, so the namespace can be a step like any other. */
const namespaceKey = ''
/** No label can have this value, so it stands for any. */
const anyValue = '/'

/**
 * Finds the selectors that could match an object, at a cost near the number found. It is a trie over each selector's
 * namespace and what it asks to be there, so selectors that share a label part ways at the next. Callers check the
 * other terms.
 */
export class SelectorIndex<T> {
  readonly #root = new Node<T>()

  add(selector: Selector, entry: T): void {
    for (const path of pathsOf(selector)) {
      let node = this.#root
      for (const [branch, key, value] of path) {
        const byKey: Branch<T> = (node[branch] ??= new Map())
        const byValue = byKey.get(key) ?? new Map<string, Node<T>>()
        node = byValue.get(value) ?? new Node()
        byKey.set(key, byValue.set(value, node))
      }
      ;(node.entries ??= new Set()).add(entry)
    }
  }

  remove(selector: Selector, entry: T): void {
    for (const path of pathsOf(selector)) remove(this.#root, path, entry)
  }

  /** The entries that could match either version of an object, once each. */
  candidates(before: Indexed | undefined, after: Indexed | undefined): Iterable<T> {
    const found: T[] = []
    const isByLabel = collect(this.#root, before ?? after!, found)
    if (before && after && !(isByLabel && before.metadata.labels === after.metadata.labels)) {
      collect(this.#root, after, found)
    }
    return found.length > 1 ? new Set(found) : found
  }
}

/** Returns whether only the namespace and the labels decided what was found. */
function collect<T>(node: Node<T> | undefined, object: Indexed, found: T[]): boolean {
  if (!node) return true
  let isByLabel = !node.fields && !node.indexes
  if (node.entries) for (const entry of node.entries) found.push(entry)
  if (node.labels) {
    const { namespace = '', labels } = object.metadata
    if (!collect(node.labels.get(namespaceKey)?.get(namespace), object, found)) isByLabel = false
    for (const key in labels) {
      const byValue = node.labels.get(key)
      if (!byValue) continue
      if (!collect(byValue.get(labels[key]!), object, found)) isByLabel = false
      if (!collect(byValue.get(anyValue), object, found)) isByLabel = false
    }
  }
  if (node.fields)
    for (const [field, byValue] of node.fields) collect(byValue.get(fieldValue(object, field)), object, found)
  if (node.indexes) {
    for (const [valuesOf, byValue] of node.indexes) {
      for (const value of valuesOf(object as never)) collect(byValue.get(value), object, found)
    }
  }
  return isByLabel
}

/** One path, or one for each value of a single `in (…)` term. */
function pathsOf({ namespace, labels, fields, index }: Selector): Step[][] {
  const path: Step[] = namespace === undefined ? [] : [['labels', namespaceKey, namespace]]
  let choice: LabelRequirement | undefined
  for (const term of labels.toSorted((a, b) => (a.key < b.key ? -1 : 1))) {
    const { key, operator, values } = term
    if (operator === 'NotIn' || operator === 'DoesNotExist') continue
    if (operator === 'In' && values.length > 1) choice ??= term
    else path.push(['labels', key, operator === 'In' ? values[0]! : anyValue])
  }
  for (const { field, operator, value } of fields) if (operator === '=') path.push(['fields', field, value])
  if (index) path.push(['indexes', index.valuesOf, index.value])
  return choice ? choice.values.map((value) => [...path, ['labels', choice.key, value]]) : [path]
}

function remove<T>(node: Node<T>, [step, ...rest]: readonly Step[], entry: T): void {
  if (!step) return void node.entries?.delete(entry)
  const [branch, key, value] = step
  const byKey: Branch<T> | undefined = node[branch]
  const byValue = byKey?.get(key)
  const child = byValue?.get(value)
  if (!byValue || !child) return
  remove(child, rest, entry)
  if (!child.entries?.size && !child.labels?.size && !child.fields?.size && !child.indexes?.size) byValue.delete(value)
  if (byValue.size === 0) byKey!.delete(key)
}
