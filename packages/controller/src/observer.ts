import type { AnyKind, Environment } from '@reconcilekit/core'
import type { Result } from '@reconcilekit/workqueue'
import type { Trigger } from './explanation.ts'
import type { Runtime } from './runtime.ts'
import type { WriteVerb } from './write-log.ts'

export interface RuntimeInfo extends Environment {
  readonly runtime: Runtime
}

export interface RunInfo {
  readonly controller: string
  readonly key: string
  readonly trigger: Trigger
  /** How long the key waited after it fell due. */
  readonly waitedMs: number
}

export interface WriteInfo {
  /** The very object that `aroundRun` was given. */
  readonly run: RunInfo
  readonly verb: WriteVerb
  readonly kind: AnyKind
  /** Such as `Bill default/tea`. */
  readonly object: string
}

/** Watches a runtime at work, for metrics or tracing. A wrapper must call `next` once and pass on its outcome. */
export interface Observer {
  /** Wraps the runtime's whole life. Nothing starts before `next`, so a throw there fails start-up. */
  aroundRuntime?(info: RuntimeInfo, next: () => Promise<void>): Promise<void>
  /** A key that was not yet due has become so. */
  queued?(controller: string): void
  aroundRun?(info: RunInfo, next: () => Promise<Result>): Promise<Result>
  aroundWrite?<T>(info: WriteInfo, next: () => Promise<T>): Promise<T>
}

/** One observer that stands for several. The first is outermost. */
export function combineObservers(observers: readonly Observer[]): Required<Observer> {
  return {
    aroundRuntime: (info, live) =>
      observers.reduceRight((next, observer) => () => observer.aroundRuntime?.(info, next) ?? next(), live)(),
    queued: (controller) => observers.forEach((observer) => observer.queued?.(controller)),
    aroundRun: (info, run) =>
      observers.reduceRight((next, observer) => () => observer.aroundRun?.(info, next) ?? next(), run)(),
    aroundWrite: (info, write) =>
      observers.reduceRight((next, observer) => () => observer.aroundWrite?.(info, next) ?? next(), write)(),
  }
}
