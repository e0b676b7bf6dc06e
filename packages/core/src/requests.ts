// The checks that every store makes before it acts, so that all refuse the same input in the same words.
import type { ApplyOptions, DeleteOptions, DeleteTarget } from './call-options.ts'
import { InvalidError, UnsupportedError } from './errors.ts'
import { isRecord } from './json.ts'
import { keyOf } from './keys.ts'
import type { AnyKind } from './kind.ts'
import { isDnsLabel, isFreelyNamed } from './names.ts'
import { isTrimmed, type ObjectMeta, type ObjectRef } from './objects.ts'
import { checkOptions } from './options.ts'
import type { ListOptions, WatchOptions } from './storage.ts'

/** How deeply a written object may nest. */
export const maxObjectDepth = 100

/** A checked object, with its type filled in. */
export interface PreparedObject {
  readonly apiVersion: string
  readonly kind: string
  readonly metadata: ObjectMeta
  readonly [field: string]: unknown
}

const write = ['signal', 'fence', 'dryRun', 'manager'] as const
const collection = ['namespace', 'labels', 'fields', 'metadataOnly', 'keepManagedFields', 'signal'] as const
const fenceOptions = ['kind', 'ref', 'holds'] as const
const optionsByMethod = {
  get: ['keepManagedFields', 'signal'],
  list: [...collection, 'limit', 'continue'],
  watch: [...collection, 'after'],
  create: write,
  update: write,
  updateStatus: write,
  apply: ['force', 'ifAbsent', 'inherit', ...write],
  patch: write,
  delete: ['propagation', 'gracePeriodSeconds', ...write],
} as const
const propagations = ['Background', 'Foreground', 'Orphan']

/**
 * Checks the options of one call of a `Storage` method.
 * @param taker Names a call that takes the options of `method`.
 * @throws TypeError for an option that the method does not have.
 * @throws InvalidError for a value that cannot work, and for an apply with no `manager`.
 */
export function checkCallOptions(
  method: 'get' | 'list' | 'watch' | 'create' | 'update' | 'updateStatus' | 'apply' | 'patch' | 'delete',
  options: Partial<ListOptions & WatchOptions & ApplyOptions & DeleteOptions> | undefined,
  taker: string = method,
): void {
  checkOptions(taker, options, optionsByMethod[method])
  checkOptions('fence', options?.fence, fenceOptions)
  const { manager, force, inherit, dryRun, propagation, gracePeriodSeconds = 0 } = options ?? {}
  const hasManager = method === 'apply' || manager !== undefined
  if (hasManager && (typeof manager !== 'string' || !/^\P{C}{1,128}$/u.test(manager))) {
    throw new InvalidError(`${taker} needs a manager: a name of 1 to 128 printable characters`)
  }
  if (dryRun !== undefined && typeof dryRun !== 'boolean') throw new InvalidError('dryRun must be true or false')
  if (propagation !== undefined && !propagations.includes(propagation)) {
    throw new InvalidError(`propagation must be one of ${propagations.join(', ')}, got ${JSON.stringify(propagation)}`)
  }
  if (!Number.isSafeInteger(gracePeriodSeconds) || gracePeriodSeconds < 0) {
    throw new InvalidError(`gracePeriodSeconds must be a whole number, got ${gracePeriodSeconds}`)
  }
  if (inherit !== undefined && !(force && (inherit === 'updates' || inherit === 'all'))) {
    throw new InvalidError('inherit must be "updates" or "all", and needs force')
  }
}

/** Such as `Pod default/web-0`, for messages. */
export function describeObject(kind: AnyKind, { namespace, name, generateName }: ObjectMeta): string {
  return `${kind.kind} ${keyOf({ namespace, name: name ?? `${generateName ?? ''}*` })}`
}

/** @throws InvalidError unless `namespace` is absent, or valid for this kind. */
export function checkNamespace(kind: AnyKind, namespace: string | undefined): void {
  if (namespace === undefined) return
  if (!kind.namespaced)
    throw invalidField('metadata.namespace', `${kind.kind} is cluster-scoped, so it takes no namespace`)
  if (typeof namespace !== 'string' || !isDnsLabel(namespace)) {
    throw invalidField(
      'metadata.namespace',
      `${JSON.stringify(namespace)} is not a namespace: use up to 63 of a-z, 0-9 and "-"`,
    )
  }
}

/** @throws InvalidError unless `limit` is absent, or can be the size of a page. */
export function checkLimit(limit: number | undefined): void {
  if (limit === undefined || (Number.isInteger(limit) && limit > 0)) return
  throw new InvalidError(`limit must be a positive integer, got ${limit}`)
}

/** @throws InvalidError unless `ref` can name an object of this kind, as one segment of a path or key. */
export function checkRef(kind: AnyKind, { namespace, name }: Partial<ObjectRef>): void {
  if (kind.polling) throw readOnlyError(kind)
  if (typeof name !== 'string' || name === '') throw invalidField('metadata.name', `${kind.kind} needs a name`)
  // Kubernetes sets no limit for a freely named kind. Ours keeps the stores' keys short enough to index.
  const maxLength = name.length > 253 && isFreelyNamed(kind) ? 700 : 253
  if (/^\.\.?$|[/%\p{Cc}\p{Cs}]/u.test(name) || name.length > maxLength) {
    const rule = `a name has at most ${maxLength} characters, no "/", "%" or control character, and is not "." or ".."`
    throw invalidField('metadata.name', `${kind.kind} cannot be named ${JSON.stringify(name.slice(0, 260))}: ${rule}`)
  }
  if (kind.namespaced && namespace === undefined)
    throw invalidField('metadata.namespace', `${kind.kind} ${name} needs a namespace`)
  checkNamespace(kind, namespace)
}

/**
 * Checks an object that is about to be written. Returns a shallow copy with its type and without `managedFields`.
 * @param needsName False for an object that is only answered and never stored, such as an access review.
 * @throws InvalidError naming the field at fault, never its value.
 */
export function prepareWrite(
  kind: AnyKind,
  object: { readonly metadata: ObjectMeta },
  verb: 'create' | 'update' | 'apply' | 'patch',
  needsName = true,
): PreparedObject {
  const given: unknown = object
  if (!isRecord(given) || !isRecord(given.metadata)) throw invalidField('metadata', `${kind.kind} needs metadata`)
  // A write of several requests reads it again, when the caller may have changed its own.
  const metadata = { ...withoutManagedFields(object.metadata) }
  const name = verb === 'create' ? (metadata.name ?? metadata.generateName) : metadata.name
  checkRef(kind, { namespace: metadata.namespace, name: name ?? (needsName ? undefined : 'unnamed') })

  const fail = (field: string, problem: string): never => {
    throw invalidField(field, `Cannot ${verb} ${describeObject(kind, metadata)}: ${problem}`)
  }
  if (isTrimmed(object)) fail('metadata.trimmed', 'it is trimmed or metadata-only, so writing it would erase the rest')
  if ((given.apiVersion ?? kind.apiVersion) !== kind.apiVersion)
    fail('apiVersion', `its apiVersion is not ${kind.apiVersion}`)
  if ((given.kind ?? kind.kind) !== kind.kind) fail('kind', `its kind is not ${kind.kind}`)
  if (verb === 'update' && !metadata.resourceVersion)
    fail('metadata.resourceVersion', 'it has no metadata.resourceVersion; read it first')
  if (verb === 'create' && metadata.resourceVersion)
    fail('metadata.resourceVersion', 'a new object has no metadata.resourceVersion')

  const prepared = { ...given, apiVersion: kind.apiVersion, kind: kind.kind, metadata }
  const fault = findNonJson(prepared, 1)
  if (!fault) return prepared
  const field = fault.path.slice(0, 8).join('.')
  return fail(field, `${field} ${fault.problem}`)
}

/** Returns `metadata` itself if it has none. */
export function withoutManagedFields<Metadata extends object>(metadata: Metadata): Metadata {
  if (!('managedFields' in metadata)) return metadata
  // `delete` would turn the metadata into a slow, large dictionary.
  const { managedFields: _, ...rest } = metadata
  return rest as Metadata
}

/**
 * Checks a merge patch. Returns a shallow copy with its type, whose metadata has the target's name and conditions.
 * @throws InvalidError naming the field at fault, never its value.
 */
export function preparePatch(kind: AnyKind, target: DeleteTarget, patch: object): PreparedObject {
  checkRef(kind, target)
  const fail = (field: string, problem: string): never => {
    throw invalidField(field, `Cannot patch ${describeObject(kind, target)}: ${problem}`)
  }
  if (!isRecord(patch)) return fail('', 'a merge patch is an object, such as { spec: { paused: true } }')
  if (patch.status !== undefined) fail('status', 'a patch cannot have a status; use updateStatus')
  const { metadata: given = {} } = patch
  if (!isRecord(given)) return fail('metadata', 'its metadata must be an object')
  const metadata = { ...given }
  for (const field of ['name', 'namespace', 'uid', 'resourceVersion'] as const) {
    const isCondition = field === 'uid' || field === 'resourceVersion'
    const value = isCondition ? (target[field] ?? given[field]) : target[field]
    if (given[field] === null || (given[field] ?? value) !== value) {
      fail(`metadata.${field}`, `a patch cannot change metadata.${field}`)
    }
    metadata[field] = value
  }
  return prepareWrite(kind, { ...patch, metadata }, 'patch')
}

/** For a call that would need a polled kind to be in a store. */
export function readOnlyError({ kind }: AnyKind): UnsupportedError {
  return new UnsupportedError(`${kind} is polled, so it is read-only and in no store: change its rows at their source`)
}

function invalidField(field: string, message: string): InvalidError {
  return new InvalidError(message, { reason: 'Invalid', causes: [{ field, reason: 'FieldValueInvalid', message }] })
}

/** Finds what `stringifyJson` would drop, alter or throw on. An `undefined` field is simply absent. */
function findNonJson(value: unknown, depth: number): { path: string[]; problem: string } | undefined {
  if (typeof value === 'string') {
    return value.isWellFormed() ? undefined : { path: [], problem: 'holds half of a surrogate pair' }
  }
  if (value === null || typeof value === 'boolean' || typeof value === 'bigint' || Number.isFinite(value))
    return undefined
  const isList = Array.isArray(value)
  if (!isList && Object.prototype.toString.call(value) !== '[object Object]') {
    return { path: [], problem: 'is not a JSON value' }
  }
  if (depth > maxObjectDepth) return { path: [], problem: `nests more than ${maxObjectDepth} levels deep` }
  if (isList) {
    // `for…in` would turn every index into a string.
    for (let i = 0; i < value.length; i++) {
      const fault = findNonJson(value[i], depth + 1)
      if (fault) return { path: [String(i), ...fault.path], problem: fault.problem }
    }
    return undefined
  }
  const parts = value as Record<string, unknown>
  for (const key in parts) {
    const fault = parts[key] === undefined ? undefined : findNonJson(parts[key], depth + 1)
    if (fault) return { path: [key, ...fault.path], problem: fault.problem }
  }
  return undefined
}
