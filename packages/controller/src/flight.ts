import type { StoredObject } from '@reconcilekit/core'
import type { Change } from '@reconcilekit/informer'
import type { Attempt } from './attempt.ts'
import type { Cache } from './cache.ts'
import type { Router } from './routing.ts'
import type { Ending } from './write-log.ts'

/** A change on its way to one key. */
export interface Notice {
  readonly cache: Cache
  readonly change: Change<StoredObject>
  /** The key asked for this object by a read or a mapping. */
  readonly wasRead: boolean
}

/** A run, from its start until the caches have seen its writes. Until then a change may be its own. */
export class Flight {
  readonly attempt: Attempt
  readonly #router: Router
  /** Changes that cannot be judged before the run's responses and ending are known. */
  readonly #undecided: Notice[] = []
  /** Absent while the run is going. */
  #ending: Ending | undefined

  constructor(attempt: Attempt, router: Router) {
    this.attempt = attempt
    this.#router = router
  }

  /** Whether a change need not wake the key now: it is the run's own work, or is kept until `end` can tell. */
  absorbs(notice: Notice): boolean {
    const { cache, change, wasRead } = notice
    const { key, scope, writes } = this.attempt
    if (!writes.concerns(cache, change)) return false
    if (!this.#ending) {
      this.#undecided.push(notice)
      return true
    }
    const isUpdateOfKey = cache === scope.primary && change.key === key && change.type === 'update'
    const mustRun = this.#ending !== 'failed' && isUpdateOfKey && this.#leavesWork(change.old, change.object)
    return !mustRun && writes.explains(cache, change, wasRead, this.#ending)
  }

  /** Returns the changes that were kept, which can now be judged. */
  end(ending: Ending): Notice[] {
    this.#ending = ending
    return this.#undecided.splice(0)
  }

  /** Whether an update of the primary outdates its `observedGeneration` or its finalizer. */
  #leavesWork(before: StoredObject, after: StoredObject): boolean {
    const outdatesStatus =
      this.attempt.hasObservedGeneration && before.metadata.generation !== after.metadata.generation
    return outdatesStatus || this.#router.altersFinalizer(before, after)
  }
}
