export { OwnershipError } from './children.ts'
export type { ChildOptions, Context, KeyContext, Operation, Selection } from './context.ts'
export {
  type ChangeFilter,
  type ChangeMapping,
  type Controller,
  controller,
  type ControllerOptions,
  type Finalizer,
  mapChanges,
} from './controller.ts'
export type { ConvergeOptions } from './convergence.ts'
export { Event, type EventInput } from './events.ts'
export type { Explanation, Trigger } from './explanation.ts'
export type { FailingKey } from './failures.ts'
export { annotationsChanged, anyOf, generationChanged, labelsChanged } from './filters.ts'
export type { CacheHealth, ControllerHealth, Health } from './health.ts'
export type { Observer, RunInfo, RuntimeInfo, WriteInfo } from './observer.ts'
export { type PolicyRule, rbac, type RbacObject, type RbacOptions } from './rbac.ts'
export { TimeoutError } from './run-timers.ts'
export { run, runOnce } from './run.ts'
export { type Runtime, runtime, type RuntimeOptions } from './runtime.ts'
export { shutdownSignal } from './shutdown.ts'
export type { Condition, ConditionInput, StatusInput } from './status.ts'
export { type Cached, type View, view, type ViewOptions } from './view.ts'
