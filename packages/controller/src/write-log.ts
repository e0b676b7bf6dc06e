import { keyOf, type ObjectMeta, type StoredObject } from '@reconcilekit/core'
import type { Change } from '@reconcilekit/informer'
import type { Cache } from './cache.ts'

export type WriteVerb = 'create' | 'update' | 'updateStatus' | 'apply' | 'delete'

/** One request of a run to the store. */
export interface Write {
  readonly verb: WriteVerb
  readonly resource: string
  /** The object, with the `uid` and `resourceVersion` on which the write is conditional. */
  readonly target: ObjectMeta
  /** Absent until the response is in. */
  outcome?: WriteOutcome
  /** No later write may replace this one unseen. */
  isSealed?: boolean
}

export type WriteOutcome =
  | { readonly type: 'written'; readonly object: StoredObject }
  /** `stale`: refused because the object is not as the writer thought. `refused`: for another reason. */
  | { readonly type: 'deleted' | 'stale' | 'refused' | 'unknown' }

/** How a run ended. After `failed` a retry is due; after `terminal` none is. */
export type Ending = 'succeeded' | 'failed' | 'terminal'

/** The writes of one run, which tell its own events from those of others. */
export class WriteLog {
  readonly #byObject = new Map<string, Write[]>()

  add(write: Write): void {
    const { namespace, name = '' } = write.target
    this.#addAs(keyOf({ namespace, name }), write)
  }

  /** Files a write under the name that the store generated for it. */
  addGenerated(write: Write, object: StoredObject): void {
    this.#addAs(keyOf(object.metadata), write)
  }

  /** Whether a change could be the work of this run, whose responses may not all be in. */
  concerns(cache: Cache, { key, object }: Change<StoredObject>): boolean {
    const unnamed = keyOf({ namespace: object.metadata.namespace, name: '' })
    return this.#to(cache.resource, key).length > 0 || this.#to(cache.resource, unnamed).length > 0
  }

  /** The object as this run last wrote it, or `unwritten` if it has not. Undefined once the run has deleted it. */
  latest(resource: string, objectKey: string, unwritten?: StoredObject): StoredObject | undefined {
    const outcomes = this.#to(resource, objectKey).map(({ outcome }) => outcome)
    const last = outcomes.findLast((outcome) => outcome?.type === 'written' || outcome?.type === 'deleted')
    if (!last) return unwritten
    return last.type === 'written' ? last.object : undefined
  }

  /** Whether this run has sent a write to the object, so that the cache may be behind. */
  touched(resource: string, objectKey: string): boolean {
    return this.#to(resource, objectKey).length > 0
  }

  /** Whether a write to the object was refused as stale, and every other has a known outcome. */
  lostRace(resource: string, objectKey: string): boolean {
    const outcomes = this.#to(resource, objectKey).map(({ outcome }) => outcome?.type)
    return outcomes.includes('stale') && !outcomes.includes('unknown')
  }

  /** Follows a version through this run's own writes, so that they do not conflict with each other. */
  chain(resource: string, objectKey: string, version: string): string {
    let latest = version
    for (const { target, outcome, isSealed } of this.#to(resource, objectKey)) {
      if (outcome?.type === 'written' && !isSealed && target.resourceVersion === latest) {
        latest = outcome.object.metadata.resourceVersion
      }
    }
    return latest
  }

  /** Makes a write that was built before those so far conflict, rather than be chained past them. */
  seal(resource: string, objectKey: string): void {
    for (const write of this.#to(resource, objectKey)) write.isSealed = true
  }

  /** Whether a change need not wake the settled run's key. `wasRead`: the key asked for this object by reading it. */
  explains(cache: Cache, change: Change<StoredObject>, wasRead: boolean, ending: Ending): boolean {
    const writes = this.#to(cache.resource, change.key)
    // A retry is due anyway, so no wake-up can be lost here.
    if (ending === 'failed') return writes.some((write) => mayHaveCaused(write, change))
    if (change.cause !== 'watch' || (wasRead && ending === 'succeeded')) return false
    return change.type === 'delete' ? wasTemporary(writes, change.old) : writes.some((one) => isPureEcho(one, change))
  }

  #addAs(objectKey: string, write: Write): void {
    this.#byObject.set(`${write.resource} ${objectKey}`, [...this.#to(write.resource, objectKey), write])
  }

  #to(resource: string, objectKey: string): readonly Write[] {
    return this.#byObject.get(`${resource} ${objectKey}`) ?? []
  }
}

function isPureEcho({ target, outcome }: Write, { object, old }: Change<StoredObject>): boolean {
  return (
    outcome?.type === 'written' &&
    target.resourceVersion === old?.metadata.resourceVersion &&
    outcome.object.metadata.resourceVersion === object.metadata.resourceVersion
  )
}

/** The run both made and deleted the object. Were that to wake the key, the next run would do the same. */
function wasTemporary(writes: readonly Write[], { metadata: { uid } }: StoredObject): boolean {
  const made = ({ verb, target, outcome }: Write): boolean =>
    (verb === 'create' || (verb === 'apply' && target.uid === undefined)) &&
    outcome?.type === 'written' &&
    outcome.object.metadata.uid === uid
  return writes.some(made) && writes.some(({ target, outcome }) => outcome?.type === 'deleted' && target.uid === uid)
}

function mayHaveCaused({ target, outcome }: Write, { type, object: { metadata } }: Change<StoredObject>): boolean {
  switch (outcome?.type) {
    case 'written':
      return (
        outcome.object.metadata.resourceVersion === metadata.resourceVersion &&
        target.resourceVersion !== metadata.resourceVersion
      )
    case 'deleted':
      return target.uid === metadata.uid && (type === 'delete' || metadata.deletionTimestamp !== undefined)
    default:
      return outcome?.type === 'unknown'
  }
}
