export { type Backoff, backoffMs } from './backoff.ts'
export { type Clock, sleep, systemClock } from './clock.ts'
export {
  AlreadyExistsError,
  ConflictError,
  ExpiredError,
  ForbiddenError,
  InvalidError,
  NotFoundError,
  StorageError,
  type StorageErrorOptions,
  TerminalError,
  toError,
  UnavailableError,
  type UnavailableErrorOptions,
  UnsupportedError,
} from './errors.ts'
export {
  type FieldRequirement,
  type FieldSelector,
  formatFieldSelector,
  matchesFields,
  parseFieldSelector,
} from './field-selector.ts'
export { checkFilterSpelling, compileFilter, type Filter } from './filter.ts'
export { deepFreeze, isRecord, jsonEqual, ownValue, parseJson } from './json.ts'
export { keyOf, parseKey } from './keys.ts'
export { type AnyKind, defineKind, groupOf, type Kind, type KindOptions, resourceOf, type TypeOf } from './kind.ts'
export {
  formatLabelSelector,
  type LabelRequirement,
  type LabelSelector,
  matchesLabels,
  parseLabelSelector,
  type StructuredSelector,
} from './label-selector.ts'
export type { LeaseStore } from './lease-store.ts'
export { type Logger, type LogLevel, silentLogger, stderrLogger, withFields } from './logger.ts'
export { modify, type ModifyOptions } from './modify.ts'
export { isDnsLabel, isDnsSubdomain, isLabelKey, isLabelValue } from './names.ts'
export {
  type Applied,
  controllerOf,
  controllerReference,
  type Draft,
  type Frozen,
  isTrimmed,
  type Labels,
  type ObjectMeta,
  type ObjectRef,
  type OwnerReference,
  type Sparse,
  type Stored,
  type StoredMeta,
  type StoredObject,
  trim,
  type Trimmed,
} from './objects.ts'
export { checkNumber, checkSpelling, environment, type Environment, notAStorage } from './options.ts'
export { importPeer } from './peers.ts'
export {
  checkLimit,
  checkNamespace,
  checkRef,
  describeObject,
  maxObjectDepth,
  type PreparedObject,
  prepareWrite,
} from './requests.ts'
export { checkRevision, compareRevisions } from './revisions.ts'
export { checkSchema, type Schema } from './schema.ts'
export { abortable, aborted, onAbort } from './signals.ts'
export type {
  ApplyOptions,
  CallOptions,
  Capabilities,
  CollectionOptions,
  DeleteTarget,
  Fence,
  Listed,
  ListOptions,
  Page,
  ReadOptions,
  Storage,
  WatchEvent,
  WatchOptions,
  WriteOptions,
} from './storage.ts'
export { type TimeLimit, timeLimit, type TimeLimitOptions } from './time-limit.ts'
export { formatTimestamp, parseTimestamp } from './timestamps.ts'
