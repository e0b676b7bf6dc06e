import {
  type AnyKind,
  type Filter,
  keyOf,
  type Kind,
  resourceOf,
  sleep,
  type StoredObject,
  withFields,
} from '@reconcilekit/core'
import { checkNamespace, checkNumber, checkOptions, environment, environmentOptions } from '@reconcilekit/core/adapter'
import {
  abortable,
  filterOptions,
  finished,
  onAbort,
  parseQuery,
  type Query,
  withGetters,
} from '@reconcilekit/core/internal'
import { objectPipeline } from './object-pipeline.ts'
import type { Informer, InformerObject, InformerOptions, Rejection } from './api.ts'
import type { Polled, Polling } from './polled/polled.ts'
import type { Poller } from './polled/poller.ts'
import { reflector } from './reflector.ts'
import { WatchHealth } from './watch-health.ts'
import { Listeners } from './listeners.ts'
import { Store } from './store.ts'
import { forTrimmed } from './trimmed-query.ts'
import { Refreshes } from './refreshes.ts'

const knownOptions = [
  'storage',
  ...filterOptions,
  'metadataOnly',
  'keepManagedFields',
  'transform',
  'indexes',
  'resyncMs',
  'pageSize',
  ...environmentOptions,
] as const
const noRejections: readonly Rejection[] = Object.freeze([])

interface Run {
  readonly stop: AbortController
  /** Each signal that was given to `run`, and how to stop listening to it. */
  readonly signals: Map<AbortSignal, () => void>
  readonly ended: PromiseWithResolvers<void>
}

/**
 * A self-healing, indexed cache of one kind. It does nothing until `run`.
 * @throws InvalidError, RangeError or TypeError naming an option that is wrong.
 */
export function informer<T, MetadataOnly extends boolean = false, R extends object = never>(
  kind: Kind<T>,
  options: InformerOptions<T, MetadataOnly, R>,
): Informer<InformerObject<T, MetadataOnly, R>>
/** A polled kind brings its own source, so it needs no `storage`. */
export function informer<T, MetadataOnly extends boolean = false, R extends object = never>(
  kind: Polled<T>,
  options?: Omit<InformerOptions<T, MetadataOnly, R>, 'storage' | 'pageSize'>,
): Informer<InformerObject<T, MetadataOnly, R>>
export function informer(kind: AnyKind, options: object = {}): Informer<unknown> {
  return untypedInformer(kind as Kind<unknown>, options as InformerOptions)
}

function untypedInformer(kind: Kind<unknown>, options: InformerOptions): Informer<StoredObject> {
  checkOptions('informer', options, knownOptions)
  const { storage, namespace, labels, fields, metadataOnly, keepManagedFields, transform } = options
  const polling = kind.polling as Polling | undefined
  // A runtime passes the poller that its informers share.
  const sharedPoller = polling && storage && 'reflector' in storage ? (storage as unknown as Poller) : undefined
  if (polling && storage && !sharedPoller) throw new TypeError(`${kind.kind} is polled, so it takes no storage`)
  if (!polling && (typeof storage?.list !== 'function' || typeof storage.watch !== 'function')) {
    throw new TypeError('storage must have list() and watch()')
  }
  if (kind.watchable === false) {
    throw new TypeError(
      `${resourceOf(kind)} cannot be cached, as its kind has watchable: false. Read it from the store`,
    )
  }
  // The store would refuse a malformed filter on every attempt, for ever.
  checkNamespace(kind, namespace)
  const ownQuery = parseQuery('informer', { namespace, labels, fields })
  const resyncMs = checkNumber('resyncMs', options.resyncMs ?? 0, 'zero or more')
  const pageSize = checkNumber('pageSize', options.pageSize ?? 250, 'a positive integer')

  const resource = resourceOf(kind)
  const { clock, random, logger: givenLogger } = environment(options)
  const logger = withFields(givenLogger, { informer: resource, ...(namespace && { namespace }) })
  const context = { clock, random, logger }
  const listeners = new Listeners(context)
  const store = new Store(objectPipeline(kind, options, clock), listeners, context)
  const health = new WatchHealth(context, (error) => listeners.emit('error', error))
  const refreshes = new Refreshes(clock)
  let current: Run | undefined
  let stopped = false
  let synced = false
  let firstList: PromiseWithResolvers<void> | undefined

  const collection = { namespace, labels, fields, metadataOnly, keepManagedFields }
  const parts = { ...context, kind, collection, pageSize, store, health, refreshes, onListed }
  const reflect = (sharedPoller ?? polling?.open(context))?.reflector(parts) ?? reflector({ ...parts, storage })

  function onListed(): void {
    synced = true
    firstList?.resolve()
  }

  async function run(signal: AbortSignal): Promise<void> {
    while (current?.stop.signal.aborted) await current.ended.promise
    const joining = current !== undefined
    current ??= { stop: new AbortController(), signals: new Map(), ended: Promise.withResolvers() }
    const { stop, signals, ended } = current
    const abort = (): void => stop.abort(finished)
    if (!signals.has(signal)) signals.set(signal, onAbort(signal, abort))
    if (joining) return ended.promise

    stopped = false
    try {
      await Promise.all([reflect(stop.signal), resync(stop.signal)])
    } finally {
      abort()
      for (const stopListening of signals.values()) stopListening()
      stopped = true
      firstList?.reject(stopError())
      current = firstList = undefined
      refreshes.rejectAll(stopError())
      ended.resolve()
    }
  }

  async function resync(signal: AbortSignal): Promise<void> {
    while (resyncMs > 0 && !signal.aborted) {
      await sleep(clock, resyncMs, signal)
      await store.resync(signal)
    }
  }

  async function wait(subscribe: () => Promise<void>, signal: AbortSignal | undefined): Promise<void> {
    signal?.throwIfAborted()
    if (stopped) throw stopError()
    await abortable(subscribe(), signal)
  }

  function stopError(): Error {
    return new Error(`The informer for ${resource} has stopped`, { cause: health.health.lastError })
  }

  /** Undefined when nothing can match. */
  function queryOf(taker: string, filter: Filter, isTrimmed: boolean | undefined): Query | undefined {
    const query = parseQuery(taker, filter)
    return isTrimmed ? forTrimmed(query, ownQuery.fields, resource) : query
  }

  const methods: Omit<Informer<StoredObject>, 'size' | 'revision' | 'emitting'> = {
    run,
    async synced(signal) {
      if (!synced) await wait(() => (firstList ??= Promise.withResolvers()).promise, signal)
    },
    refresh: (signal) => wait(() => refreshes.request(), signal),
    get: (ref) => store.cache.get(keyOf(ref)),
    list(filter = {}) {
      const query = queryOf('informer.list', filter, metadataOnly || transform !== undefined)
      return query ? store.cache.list(query) : []
    },
    byIndex: (name, value) => store.cache.byIndex(name, value),
    rejection: (ref) => (store.rejected.size === 0 ? undefined : store.rejected.get(keyOf(ref))?.error),
    rejections(filter = {}) {
      checkOptions('informer.rejections', filter, filterOptions)
      if (store.rejected.size === 0) return noRejections
      // Rejected versions are kept as the store sent them, so a transform has trimmed nothing.
      const query = queryOf('informer.rejections', filter, metadataOnly)
      return query ? store.rejections(query) : noRejections
    },
    on: (event, listener) => listeners.on(event, listener as (payload?: unknown) => unknown, store.cache.contents),
    health() {
      const [first] = store.rejected.values()
      return {
        synced,
        ...health.health,
        ...(first && { rejected: { count: store.rejected.size, error: first.error } }),
      }
    },
  }
  return withGetters(methods, {
    size: () => store.cache.contents.size,
    revision: () => store.revision,
    emitting: () => store.emitting,
  })
}
