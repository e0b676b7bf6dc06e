import { resourceOf } from '@reconcilekit/core'
import type { Cache } from './cache.ts'
import { cachedKinds, type Controller } from './controller.ts'
import type { Observer } from './observer.ts'
import { cacheIdOf } from './view.ts'

/**
 * Tracks the caches that may lack a write although no write barrier is up: a barrier waits for the writer's own caches
 * alone, and not for another controller's view of the same kind.
 */
export class SiblingCaches {
  /** Absent when every cache of a kind is shared by all who write it. */
  readonly observer: Observer | undefined
  readonly #behind = new Set<Cache>()
  #refreshing = 0

  constructor(controllers: readonly Controller[], caches: ReadonlyMap<unknown, Cache>) {
    const byWriter = new Map<string, Cache[]>()
    for (const controller of controllers) {
      const own = cachedKinds(controller).map((kind) => caches.get(cacheIdOf(kind))!)
      const isSibling = (cache: Cache): boolean =>
        !own.includes(cache) && own.some(({ resource }) => resource === cache.resource)
      const siblings = [...caches.values()].filter(isSibling)
      if (siblings.length > 0) byWriter.set(controller.name, siblings)
    }
    if (byWriter.size === 0) return
    this.observer = {
      aroundWrite: ({ run, kind }, next) =>
        next().finally(() => {
          for (const cache of byWriter.get(run.controller) ?? []) {
            if (cache.resource === resourceOf(kind)) this.#behind.add(cache)
          }
        }),
    }
  }

  /** Has those that may be behind list again, and says whether all are known to have every write so far. */
  catchUp(): boolean {
    for (const informer of [...this.#behind].flatMap(({ informers }) => [...informers.values()])) {
      const done = (): number => this.#refreshing--
      this.#refreshing++
      // It rejects only when the informer stops.
      informer.refresh().then(done, done)
    }
    this.#behind.clear()
    return this.#refreshing === 0
  }
}
