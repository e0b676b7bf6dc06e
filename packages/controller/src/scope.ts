import type { AnyKind, Environment, Storage } from '@reconcilekit/core'
import type { Term } from '@reconcilekit/lease'
import type { Cache } from './cache.ts'
import { cachedKinds, type Controller } from './controller.ts'
import { Dependencies } from './dependencies.ts'
import type { EventRecorder } from './events.ts'
import { WriteMemo } from './memo.ts'
import type { Observer } from './observer.ts'
import { cacheIdOf } from './view.ts'

/** What the runtime lends to its controllers for one term. */
export interface Shared extends Environment {
  readonly storage: Storage
  /** By `cacheIdOf`. */
  readonly caches: ReadonlyMap<unknown, Cache>
  readonly events: EventRecorder
  readonly observer: Required<Observer>
  readonly drainTimeoutMs: number
  /** Absent without leader election. */
  readonly term: Term | undefined
}

/** What the runs of one controller have in common for one term. */
export class Scope {
  readonly controller: Controller
  readonly shared: Shared
  readonly primary: Cache
  readonly caches: ReadonlySet<Cache>
  readonly dependencies = new Dependencies()
  readonly applied: WriteMemo
  readonly statuses: WriteMemo
  readonly #written: ReadonlySet<Cache>

  constructor(controller: Controller, shared: Shared) {
    const cacheOf = (kind: AnyKind): Cache => shared.caches.get(cacheIdOf(kind))!
    this.controller = controller
    this.shared = shared
    this.primary = cacheOf(controller.for)
    this.caches = new Set(cachedKinds(controller).map(cacheOf))
    this.#written = new Set(controller.writes.map(cacheOf))
    this.applied = new WriteMemo(() => [...this.#written].reduce((sum, { size }) => sum + size, 0))
    this.statuses = new WriteMemo(() => this.primary.size)
  }

  /** @throws TypeError unless the controller declared this kind in `list`; `writes` implies `reads`. */
  declared(kind: AnyKind, list: 'reads' | 'writes'): Cache {
    if (!kind?.plural) throw new TypeError('Expected a kind made by defineKind as the first argument')
    const allowed = list === 'reads' ? this.caches : this.#written
    const cache = this.shared.caches.get(cacheIdOf(kind))
    if (cache && allowed.has(cache)) return cache
    const { name } = this.controller
    throw new TypeError(
      [...allowed].some((other) => other.kind.kind === kind.kind && other.kind.group === kind.group)
        ? `Controller ${name} declared another view or definition of ${kind.kind}: pass that one`
        : `Controller ${name} did not declare ${kind.kind}: add it to "${list}"`,
    )
  }
}
