// Whether a change to an object alters what the dependents of a subject have read.
import { isDeepStrictEqual } from 'node:util'
import { jsonEqual, type StoredObject } from '@reconcilekit/core'
import { matchesFields, matchesLabels } from '@reconcilekit/core/adapter'
import type { Selector } from './selector-index.ts'
import { type Access, type Dependency, type Select, type Subject, whole } from './subjects.ts'

/** A change on its way through the subjects that it may concern. */
export interface ObjectChange {
  readonly before: StoredObject | undefined
  readonly after: StoredObject | undefined
  readonly visit: (key: string, via: Access) => void
  /** Whether the part that was last asked about differs, and the same for earlier ones. Many keys share one `select`. */
  select: Select | undefined
  differs: boolean
  verdicts: Map<Select, boolean> | undefined
}

/** Updates a list's result, and visits the dependents for which the change makes a difference. */
export function takeIn(subject: Subject | undefined, change: ObjectChange): void {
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
    return was !== is && !(jsonEqual(was, is) && isDeepStrictEqual(was, is))
  } catch {
    // The reconcile will meet the same error, and report it.
    return true
  }
}
