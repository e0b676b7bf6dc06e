import { type AnyKind, type Clock, controllerOf, InvalidError, type StoredObject } from '@reconcilekit/core'
import { describeObject, isRecord, trim } from '@reconcilekit/core/adapter'
import { checkSchema, redactError, withDefaults, withTimeLimit } from '@reconcilekit/core/internal'
import type { InformerOptions } from './api.ts'
import { type Entry, type Indexer, noIndexValues } from './indexer.ts'
import { structuralShare } from './structural-share.ts'

/** Turns what the store sent into what the cache holds. All the user's code that can reject an object runs here. */
export interface ObjectPipeline {
  readonly indexNames: readonly string[]
  /** Gives an error when the object fails the kind's schema. Returns a promise only if the schema does. */
  validate(raw: StoredObject, signal: AbortSignal): Error | undefined | Promise<Error | undefined>
  /**
   * Transforms, shares and indexes a valid object. Returns `previous` itself when the content is the same, and an error
   * when the object is rejected.
   * @param siblings Where to find a model for an object that has no previous version.
   */
  process(key: string, raw: StoredObject, previous: Entry | undefined, siblings: Indexer): Entry | Error
}

/** How many owners' latest children are remembered. */
const rememberedOwners = 4096
/** Later objects wait for an asynchronous schema, so one that hangs must not stop the cache for good. */
const schemaTimeoutMs = 10_000

export function objectPipeline(kind: AnyKind, options: InformerOptions, clock: Clock): ObjectPipeline {
  const { transform } = options
  const schema = options.metadataOnly ? undefined : kind.schema
  const indexers = Object.entries(options.indexes ?? {})
  for (const [name, indexer] of indexers) checkFunction(`indexes.${name}`, indexer)
  if (transform !== undefined) checkFunction('transform', transform)
  // These hold keys, not objects, so as to keep nothing deleted alive.
  const latestByOwner = new Map<string, string>()
  let latest = ''

  /** The latest new object with the same owner, or else the latest of all. */
  function siblingOf(key: string, raw: StoredObject, { contents }: Indexer): Entry | undefined {
    const owner = controllerOf(raw)?.uid ?? ''
    const sibling = contents.get(latestByOwner.get(owner) ?? '') ?? contents.get(latest)
    if (latestByOwner.size >= rememberedOwners) latestByOwner.clear()
    latestByOwner.set(owner, key)
    latest = key
    return sibling
  }

  function rejection(raw: StoredObject, step: string, { message, cause, causes }: Partial<InvalidError>): Error {
    const text = `${describeObject(kind, raw.metadata)} was rejected by ${step}: ${message}`
    return new InvalidError(text, { causes, ...(cause !== undefined && { cause }) })
  }

  async function awaitSchema(
    raw: StoredObject,
    checking: Promise<void>,
    signal: AbortSignal,
  ): Promise<Error | undefined> {
    const timeoutError = (): Error => new Error(`it took over ${schemaTimeoutMs / 1000} s`)
    // After an abort nothing else waits for the check, and its failure must not end the process.
    checking.catch(() => {})
    try {
      await withTimeLimit({ clock, timeoutMs: schemaTimeoutMs, signal }, timeoutError, () => checking)
      return undefined
    } catch (error) {
      signal.throwIfAborted()
      return rejection(raw, 'its schema', error as InvalidError)
    }
  }

  return {
    indexNames: indexers.map(([name]) => name),
    validate(raw, signal) {
      try {
        const checking = schema && checkSchema(schema, withDefaults(kind, raw))
        return checking ? awaitSchema(raw, checking, signal) : undefined
      } catch (error) {
        return rejection(raw, 'its schema', error as InvalidError)
      }
    },
    process(key, raw, previous, siblings) {
      let step = 'the transform'
      try {
        // A polled kind's rows, and a store of someone else's making, come without defaults.
        const whole = schema ? withDefaults(kind, raw) : raw
        const kept = transform ? trim(whole, checkPart(transform(whole))) : whole
        step = 'the cache'
        const model = previous ?? siblingOf(key, raw, siblings)
        const object = structuralShare(kept, model?.object)
        if (object === previous?.object) return previous
        if (indexers.length === 0) return { object, indexValues: noIndexValues }
        const indexValues = indexers.map(([name, indexer]) => {
          step = `the index ${name}`
          return copyValues(indexer(object))
        })
        return { object, indexValues: structuralShare(indexValues, model?.indexValues) }
      } catch (thrown) {
        if (thrown instanceof ResultError) return rejection(raw, step, { message: thrown.message })
        const cause = redactError(thrown, raw)
        return rejection(raw, step, { message: cause.message, cause })
      }
    },
  }
}

/** A user's function returned the wrong thing. The message is ours, so it needs no redaction. */
class ResultError extends TypeError {}

function checkFunction(option: string, value: unknown): void {
  if (typeof value !== 'function') throw new TypeError(`${option} must be a function, got ${typeof value}`)
}

function checkPart(part: unknown): object {
  // An async transform is refused below, and its own failure must not end the process.
  if (part instanceof Promise) part.catch(() => {})
  if (!isRecord(part)) throw new ResultError('it must return an object')
  checkPlain(part)
  return part
}

/** A Date, Map or the like can be neither frozen nor compared by its fields. */
function checkPlain(value: unknown): void {
  if (typeof value !== 'object' || value === null) return
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length; i++) checkPlain(value[i])
    return
  }
  const type = Object.prototype.toString.call(value)
  if (type !== '[object Object]') throw new ResultError(`it must return plain JSON, not a ${type.slice(8, -1)}`)
  for (const key in value) checkPlain(value[key as keyof object])
}

function copyValues(values: unknown): string[] {
  if (values instanceof Promise) values.catch(() => {})
  if (Array.isArray(values) && values.every((value) => typeof value === 'string')) return values.slice()
  throw new ResultError('it must return an array of strings')
}
