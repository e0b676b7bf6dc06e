import {
  compareRevisions,
  type Environment,
  InvalidError,
  jsonEqual,
  keyOf,
  type ObjectRef,
  type Page,
  type StoredObject,
  type WatchEvent,
} from '@reconcilekit/core'
import { deepFreeze, matchesQuery, type Query, TimeSlices } from '@reconcilekit/core/internal'
import type { ObjectPipeline } from './object-pipeline.ts'
import type { Change, Rejection } from './api.ts'
import { type Entry, Indexer } from './indexer.ts'
import type { Listeners } from './listeners.ts'

interface RejectedVersion {
  readonly namespace: string | undefined
  /** Absent when the store could not read the object. */
  readonly raw?: StoredObject
  readonly error: Error
}

/** Where objects are written: the live state for a watch event, and a fresh one for a list. */
interface State {
  readonly cache: Indexer
  readonly rejections: Map<string, RejectedVersion>
}

/** What is to be emitted once a write can be seen. */
interface PendingEvents {
  readonly cause: Change<StoredObject>['cause']
  readonly changes: Change<StoredObject>[]
  readonly rejections: { readonly key: string; readonly error: Error | undefined }[]
}

/** A list on its way in. Until `commit`, readers see nothing of it, and it can be dropped. */
export interface Replacement {
  add(page: Page<StoredObject>, signal: AbortSignal): Promise<void>
  commit(revision: string): Promise<void>
}

/** The local copy of the store: it applies lists and events, one at a time, and tells listeners the differences. */
export class Store {
  readonly #pipeline: ObjectPipeline
  readonly #listeners: Listeners
  readonly #environment: Environment
  #live: State
  #revision: string | undefined
  #listed = false
  /** Set while a list's events are going out. */
  #emitting: Promise<void> | undefined

  constructor(pipeline: ObjectPipeline, listeners: Listeners, environment: Environment) {
    this.#pipeline = pipeline
    this.#listeners = listeners
    this.#environment = environment
    this.#live = { cache: new Indexer(pipeline.indexNames), rejections: new Map() }
  }

  get cache(): Indexer {
    return this.#live.cache
  }

  get revision(): string | undefined {
    return this.#revision
  }

  get emitting(): boolean {
    return this.#emitting !== undefined
  }

  get rejected(): ReadonlyMap<string, RejectedVersion> {
    return this.#live.rejections
  }

  /** The rejected objects that may match. */
  rejections(query: Query): Rejection[] {
    const found: Rejection[] = []
    for (const [key, { namespace = '', raw, error }] of this.#live.rejections) {
      if (raw ? matchesQuery(query, raw) : (query.namespace ?? namespace) === namespace)
        found.push({ key, error, metadata: raw && deepFreeze(raw.metadata) })
    }
    return found
  }

  /** Returns a promise only if the schema does. Nothing changes before that has settled. */
  apply(event: WatchEvent<StoredObject>, signal: AbortSignal): Promise<void> | void {
    const invalid = event.type === 'bookmark' ? undefined : this.#pipeline.validate(event.object, signal)
    return invalid instanceof Promise ? invalid.then((error) => this.#apply(event, error)) : this.#apply(event, invalid)
  }

  replace(): Replacement {
    const slices = new TimeSlices(this.#environment.clock)
    const next: State = { cache: this.cache.emptyCopy(), rejections: new Map() }
    const pending: PendingEvents = { cause: this.#listed ? 'relist' : 'initial', changes: [], rejections: [] }
    return {
      add: ({ items, revision, unreadable = [] }, signal) => {
        if (this.#revision !== undefined && compareRevisions(revision, this.#revision) < 0) this.rewind()
        for (const ref of unreadable) this.#keepUnreadable(ref, next, pending)
        return slices.each(items, (item) => {
          const invalid = this.#pipeline.validate(item, signal)
          if (invalid instanceof Promise) return invalid.then((error) => this.#write(item, error, next, pending))
          return this.#write(item, invalid, next, pending)
        })
      },
      commit: async (revision) => {
        await slices.each(this.cache.contents, ([key, { object }]) => {
          if (next.cache.contents.has(key) || next.rejections.has(key)) return
          // A deletion would have moved the revision.
          if (revision === this.#revision) this.rewind()
          pending.changes.push({ type: 'delete', key, cause: pending.cause, object, old: object })
        })
        await slices.each(this.#live.rejections.keys(), (key) => {
          if (!next.rejections.has(key) && !next.cache.contents.has(key))
            pending.rejections.push({ key, error: undefined })
        })
        this.#live = next
        this.#revision = revision
        this.#listed = true
        await (this.#emitting = this.#emitAll(pending, slices))
        this.#emitting = undefined
        this.#listeners.emit('progress')
      },
    }
  }

  /** Gives up a position that is no part of the store's history. The objects stay until the next list. */
  rewind(): void {
    if (this.#revision === undefined) return
    this.#environment.logger.warn({ revision: this.#revision }, 'The store went back in time; listing again')
    this.#revision = undefined
    this.#listeners.emit('rewind')
  }

  /** Emits each object as it is when its turn comes, so that a resync never follows a newer event with an older one. */
  async resync(signal: AbortSignal): Promise<void> {
    const slices = new TimeSlices(this.#environment.clock)
    for (const key of Array.from(this.cache.contents.keys())) {
      while (this.#emitting) await this.#emitting
      if (signal.aborted) return
      const object = this.cache.get(key)
      if (!object) continue
      const change = { type: 'update', key, cause: 'resync', object, old: object } as const
      this.#listeners.emitChange(change, this.#listeners.nextSequence())
      if (slices.step()) await slices.next()
    }
  }

  #apply(event: WatchEvent<StoredObject>, invalid: Error | undefined): void {
    const moved = event.revision !== this.#revision
    this.#revision = event.revision
    if (event.type !== 'bookmark') {
      const pending: PendingEvents = { cause: 'watch', changes: [], rejections: [] }
      if (event.type === 'delete') this.#remove(event.object, invalid, pending)
      else this.#write(event.object, invalid, this.#live, pending)
      const sequence = this.#listeners.nextSequence()
      for (const change of pending.changes) this.#listeners.emitChange(change, sequence)
      for (const rejection of pending.rejections) this.#emitRejection(rejection)
    }
    if (moved) this.#listeners.emit('progress')
  }

  /**
   * Writes an object to `target`, and notes how it differs from the live state.
   * @param invalid The schema's error, if there is one.
   */
  #write(
    raw: StoredObject,
    invalid: Error | undefined,
    target: State,
    { cause, changes, rejections }: PendingEvents,
  ): void {
    const key = keyOf(raw.metadata)
    const rejected = this.#live.rejections.get(key)
    let previous = this.cache.contents.get(key)
    if (previous && previous.object.metadata.uid !== raw.metadata.uid) {
      changes.push({ type: 'delete', key, cause, object: previous.object, old: previous.object })
      target.cache.delete(key)
      previous = undefined
    }

    const entry = invalid ?? this.#pipeline.process(key, raw, previous, target.cache)
    if (cause === 'relist' && this.#showsOtherHistory(raw, entry, previous, rejected)) this.rewind()
    if (entry instanceof Error) {
      const known = rejected?.error.message === entry.message && jsonEqual(rejected.raw, raw)
      target.rejections.set(key, known ? rejected : { namespace: raw.metadata.namespace, raw, error: entry })
      if (!known) rejections.push({ key, error: entry })
      if (previous) target.cache.set(key, previous)
      return
    }

    const { object } = entry
    if (!previous) changes.push({ type: 'add', key, cause, object })
    else if (entry !== previous) changes.push({ type: 'update', key, cause, object, old: previous.object })
    target.cache.set(key, entry)
    if (rejected) {
      target.rejections.delete(key)
      rejections.push({ key, error: undefined })
    }
  }

  /** The cache has seen every write up to its revision, so a listed object with such a version must be in it already. */
  #showsOtherHistory(raw: StoredObject, entry: Entry | Error, previous?: Entry, rejected?: RejectedVersion): boolean {
    if (this.#revision === undefined || compareRevisions(raw.metadata.resourceVersion, this.#revision) > 0) return false
    if (rejected) return rejected.raw !== undefined && !jsonEqual(rejected.raw, raw)
    if (entry instanceof Error) return previous?.object.metadata.resourceVersion !== raw.metadata.resourceVersion
    return !jsonEqual(entry.object, previous?.object)
  }

  /** An object that the store cannot read is rejected, not deleted. */
  #keepUnreadable(ref: ObjectRef, target: State, { rejections }: PendingEvents): void {
    const key = keyOf(ref)
    const rejected = this.#live.rejections.get(key)
    const isKnown = rejected !== undefined && rejected.raw === undefined
    const error = isKnown ? rejected.error : new InvalidError(`The stored value of ${key} is corrupt`)
    target.rejections.set(key, { namespace: ref.namespace, error })
    if (!isKnown) rejections.push({ key, error })
    const previous = this.cache.contents.get(key)
    if (previous) target.cache.set(key, previous)
  }

  #remove(raw: StoredObject, invalid: Error | undefined, { cause, changes, rejections }: PendingEvents): void {
    const key = keyOf(raw.metadata)
    if (this.#live.rejections.delete(key)) rejections.push({ key, error: undefined })
    const previous = this.cache.contents.get(key)
    if (!previous) return
    const old = previous.object
    const final =
      old.metadata.uid === raw.metadata.uid
        ? (invalid ?? this.#pipeline.process(key, raw, previous, this.cache))
        : previous
    this.cache.delete(key)
    changes.push({ type: 'delete', key, cause, object: final instanceof Error ? old : final.object, old })
  }

  async #emitAll({ changes, rejections }: PendingEvents, slices: TimeSlices): Promise<void> {
    const sequence = this.#listeners.nextSequence()
    // A listener that comes later is told of the objects as they are.
    if (this.#listeners.hearsChanges)
      await slices.each(changes, (change) => this.#listeners.emitChange(change, sequence))
    await slices.each(rejections, (rejection) => this.#emitRejection(rejection))
  }

  #emitRejection(rejection: PendingEvents['rejections'][number]): void {
    const { key, error } = rejection
    if (error) {
      this.#environment.logger.warn(
        { err: error, key },
        'An object was rejected, and its changes are ignored until it is fixed',
      )
      this.#listeners.emit('error', error)
    }
    this.#listeners.emit('reject', rejection)
  }
}
