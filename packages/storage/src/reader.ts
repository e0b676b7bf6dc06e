import {
  type AnyKind,
  type CollectionOptions,
  compileFilter,
  type Environment,
  ExpiredError,
  InvalidError,
  type ListOptions,
  type ObjectRef,
  type Page,
  type ReadOptions,
  type StoredObject,
  type WatchEvent,
  type WatchOptions,
} from '@reconcilekit/core'
import { checkCallOptions, checkLimit, checkNamespace, checkRef, checkRevision, trim } from '@reconcilekit/core/adapter'
import { copyJson, FailureLog, withDefaults } from '@reconcilekit/core/internal'
import type { Entry, LogBatch, LogChange } from './backend.ts'
import type { Connection } from './connection.ts'
import { atRevision, corrupt, tryDecode } from './envelope.ts'
import type { Hooks } from './hooks.ts'
import { collectionPrefix, objectKey, refAt } from './layout.ts'
import type { RecentEntries } from './recent-entries.ts'
import { inVersion, looselyInVersion } from './versions.ts'

const entriesPerRange = 500
const maxListAttempts = 3

/** The objects that a list or watch asks for, and the form in which it wants them. */
interface View {
  readonly kind: AnyKind
  readonly convert: typeof inVersion
  readonly prefix: string
  /** Absent when every object under the prefix matches. */
  readonly matches?: (object: StoredObject) => boolean
  present(object: StoredObject): StoredObject
}

/** A backend, what this process has lately seen of it, and its hooks. */
export interface Source {
  readonly connection: Connection
  readonly recent: RecentEntries
  readonly hooks: Hooks
}

/** The reads of a `Storage`. Every object is parsed or copied afresh, so it belongs to the caller. */
export function reader(
  { connection, recent, hooks }: Source,
  env: Environment,
): Record<'get' | 'list' | 'watch', unknown> {
  const failures = new FailureLog(env)

  async function get(kind: AnyKind, ref: ObjectRef, options: ReadOptions = {}): Promise<StoredObject | undefined> {
    checkCallOptions('get', options)
    checkRef(kind, ref)
    const entry = await connection.read(objectKey(kind, ref), { signal: options.signal })
    if (!entry) return undefined
    recent.note(entry)
    const object = tryRead(entry)
    if (!object) throw corrupt(entry.key)
    return withDefaults(kind, inVersion(hooks, kind, object as never) as never)
  }

  async function list(kind: AnyKind, options: ListOptions = {}): Promise<Page<StoredObject>> {
    checkCallOptions('list', options)
    const view = viewOf(kind, options)
    checkLimit(options.limit)
    for (let attempt = 1; ; attempt++) {
      try {
        return await page(view, options)
      } catch (error) {
        // A first page promised no snapshot yet, so it can start over when compaction overtakes it.
        if (!(error instanceof ExpiredError) || options.continue || attempt === maxListAttempts) throw error
      }
    }
  }

  async function page(
    view: View,
    { limit = Infinity, continue: token, signal }: ListOptions,
  ): Promise<Page<StoredObject>> {
    const items: StoredObject[] = []
    const found: { items: StoredObject[]; unreadable?: ObjectRef[] } = { items }
    let cursor = token ? parseToken(token, view.prefix) : undefined
    for (let size = Math.min(limit, entriesPerRange); ; size = entriesPerRange) {
      const query = { prefix: view.prefix, limit: size, ...cursor }
      const { entries, revision, more } = await connection.range(query, { signal })
      recent.noteRange(entries, !cursor && !more)
      for (const entry of entries) {
        const object = objectOf(view, entry)
        if (!object) (found.unreadable ??= []).push(refAt(entry.key))
        else if (view.matches?.(object) ?? true) items.push(view.present(object))
        if (items.length === limit && (more || entry !== entries.at(-1))) {
          return { ...found, revision, continue: `${revision}:${entry.key}` }
        }
      }
      if (!more) return { ...found, revision }
      cursor = { revision, afterKey: entries.at(-1)!.key }
    }
  }

  function eventOf(view: View, { key, revision, value, previous }: LogChange): WatchEvent<StoredObject> | undefined {
    const entry = value === undefined ? undefined : { key, revision, value }
    if (entry) recent.note(entry)
    const object = entry && objectOf(view, entry)
    // An unreadable object is not a deleted one: the watcher keeps what it last saw.
    if (entry && !object) return undefined
    const isMatch = object && (view.matches?.(object) ?? true)
    // Without a filter, all that an update needs of the old value is that it was readable.
    if (
      isMatch &&
      !view.matches &&
      previous !== undefined &&
      recent.envelopeOf(key, previous)?.object.apiVersion === view.kind.apiVersion
    ) {
      return { type: 'update', revision, object: view.present(object) }
    }
    const old = previous === undefined ? undefined : readAs(view, { key, revision, value: previous })
    if (old instanceof Error) {
      throw new ExpiredError(
        `The unreadable value at ${key} was replaced, and only a new list can tell what that changed`,
      )
    }
    const wasMatch = old && (view.matches?.(old) ?? true)
    if (isMatch) return { type: wasMatch ? 'update' : 'add', revision, object: view.present(object) }
    return wasMatch ? { type: 'delete', revision, object: view.present(old) } : undefined
  }

  function objectOf(view: View, entry: Entry): StoredObject | undefined {
    const { key, revision } = entry
    const result = readAs(view, entry)
    if (!(result instanceof Error)) return result
    const message =
      result.reason === 'CorruptValue' ? 'Skipping a corrupt value' : 'Skipping an object of another version'
    failures.report({ key, revision, err: result }, message, { subject: `${key}/${revision}`, isFinal: true })
    return undefined
  }

  /** The object in the view's version, or why it cannot be had. */
  function readAs({ kind, convert }: View, entry: Entry): StoredObject | InvalidError {
    const object = tryRead(entry)
    if (!object) return corrupt(entry.key)
    try {
      return convert(hooks, kind, object as never) as never
    } catch (error) {
      if (error instanceof InvalidError) return error
      throw error
    }
  }

  /** Undefined for a corrupt value. */
  function tryRead({ key, value, revision }: Entry): StoredObject | undefined {
    const known = recent.envelopeOf(key, value)
    const object = known ? copyJson(known.object) : tryDecode(key, value)?.object
    return object && atRevision(object, revision)
  }

  return { get, list, watch: (kind: AnyKind, options: WatchOptions) => watch(connection, eventOf, kind, options) }
}

async function* watch(
  connection: Connection,
  eventOf: (view: View, change: LogChange) => WatchEvent<StoredObject> | undefined,
  kind: AnyKind,
  options: WatchOptions,
): AsyncGenerator<WatchEvent<StoredObject>> {
  checkCallOptions('watch', options)
  const { after, signal } = options
  const view = viewOf(kind, options)
  checkRevision(after)
  const toEvent = (change: LogChange): WatchEvent<StoredObject> | undefined => eventOf(view, change)
  let batches = 0
  yield* connection.follow({ prefix: view.prefix, after }, signal, (batch) =>
    eventsOf(batch, toEvent, batches++ === 0 ? after : undefined),
  )
}

/** @param opening The revision of the bookmark with which a watch opens, if this is its first batch. */
function* eventsOf(
  { changes, revision }: LogBatch,
  toEvent: (change: LogChange) => WatchEvent<StoredObject> | undefined,
  opening: string | undefined,
): Generator<WatchEvent<StoredObject>> {
  let delivered = opening
  if (opening !== undefined) yield { type: 'bookmark', revision: opening }
  for (const change of changes) {
    const event = toEvent(change)
    if (!event) continue
    delivered = event.revision
    yield event
  }
  if (delivered !== revision) yield { type: 'bookmark', revision }
}

function viewOf(kind: AnyKind, { namespace, labels, fields, metadataOnly }: CollectionOptions): View {
  checkNamespace(kind, namespace)
  const matches = labels === undefined && fields === undefined ? undefined : compileFilter({ labels, fields })
  return {
    kind,
    convert: metadataOnly ? looselyInVersion : inVersion,
    prefix: collectionPrefix(kind, namespace),
    // A field selector sees defaults.
    matches: matches && fields !== undefined && kind.schema ? (object) => matches(withDefaults(kind, object)) : matches,
    present: metadataOnly ? (object) => trim(object, {}) : (object) => withDefaults(kind, object),
  }
}

function parseToken(token: string, prefix: string): { revision: string; afterKey: string } {
  const [, revision, afterKey] = /^([1-9]\d*):([!-~]{1,1000})$/.exec(token) ?? []
  if (revision && afterKey?.startsWith(prefix)) return { revision, afterKey }
  throw new InvalidError('The continue token does not come from a list of this kind and namespace')
}
