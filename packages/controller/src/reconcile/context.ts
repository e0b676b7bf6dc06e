import {
  type AnyKind,
  type Environment,
  type KubernetesApi,
  type ObjectRef,
  type Storage,
  UnsupportedError,
  withFields,
} from '@reconcilekit/core'
import { checkOptions } from '@reconcilekit/core/adapter'
import { readOnlyError } from '@reconcilekit/core/internal'
import { type Caller, findCaller, type HasCaller } from '@reconcilekit/workqueue/internal'
import type { Context } from '../api/context.ts'
import type { Controller } from '../api/controller.ts'
import type { KindOperation, Operation } from '../api/operations.ts'
import type { DeclaredCaches } from '../caches/declared-caches.ts'
import type { KindCache } from '../caches/kind-cache.ts'
import type { EventRecorder } from '../features/event-recorder.ts'
import type { applyMethod } from './apply-modes.ts'
import type { Children } from './children.ts'
import type { DynamicKinds } from './dynamic-kinds.ts'
import type { Patcher } from './patches.ts'
import type { Reader } from './reads.ts'
import type { Reconcile } from './reconcile.ts'
import type { statusWriter } from './status.ts'
import type { Writer } from './writes.ts'

export interface ContextParts extends Pick<Environment, 'clock' | 'logger'> {
  readonly storage: Storage
  readonly caches: DeclaredCaches
  readonly reader: Reader
  readonly writer: Writer
  readonly patcher: Patcher
  readonly children: Children
  readonly dynamicKinds: DynamicKinds
  readonly recorder: EventRecorder
  readonly apply: ReturnType<typeof applyMethod>
  readonly setStatus: ReturnType<typeof statusWriter>
}

/** Makes the `ctx` of each of a controller's reconciles. It checks that a call is allowed, and passes it on. */
export function contextMaker({ name, uses }: Controller, parts: ContextParts): (reconcile: Reconcile) => Context {
  const { storage, caches, reader, writer, patcher, children, dynamicKinds, recorder, clock, logger } = parts

  /** @throws Error when the reconcile may do nothing more. */
  function live(reconcile: Reconcile): Reconcile {
    if (reconcile.hasEnded) {
      throw new Error(`The ctx of ${name} for ${reconcile.info.key} was used after its reconcile had ended`)
    }
    if (reconcile.notSynced) throw reconcile.notSynced
    if (!reconcile.isInScope) throw new RangeError(`${reconcile.info.key} has left the scope of controller ${name}`)
    return reconcile
  }

  function withPrimary(reconcile: Reconcile, method: string): Reconcile {
    if (!reconcile.primary) throw new TypeError(`gone has no object for ctx.${method}`)
    return reconcile
  }

  function checkUse(operation: Operation): void {
    if (uses.includes(operation)) return
    throw new TypeError(`Controller ${name} calls ctx.${operation}: add "${operation}" to "uses"`)
  }

  /** @param extra An argument past the last that `method` takes, which JavaScript would ignore. */
  function perform<T>(reconcile: Reconcile, work: () => Promise<T>, method?: string, extra?: object): Promise<T> {
    try {
      live(reconcile)
      if (extra) checkOptions(`ctx.${method}`, extra, [])
      return reconcile.operations.track(work())
    } catch (error) {
      return reconcile.operations.track(Promise.reject(error as Error))
    }
  }

  /** For the calls that only Kubernetes answers, and that change no object. */
  function kubernetes(reconcile: Reconcile, method: keyof KubernetesApi, store: Storage): KubernetesApi {
    if (!store[method]) throw new UnsupportedError(`Only Kubernetes has ctx.${method}`)
    reconcile.guard.check()
    return store as Required<Storage>
  }

  return (reconcile) => {
    const on = <T>(operation: KindOperation, kind: AnyKind, work: (cache: KindCache) => Promise<T>, extra?: object) =>
      perform(reconcile, () => work(caches.of(kind, operation)), operation, extra)
    const ask = (method: 'token' | 'logs', kind: AnyKind, ref: ObjectRef, options?: object): Promise<unknown> =>
      on<unknown>(method, kind, (cache) => {
        const store = kubernetes(reconcile, method, cache.storage)
        return store[method](cache.kind, reader.track(reconcile, cache, ref), { ...options, signal: reconcile.signal })
      })

    const ctx: Untyped<Omit<Context, 'signal'>> & HasReconcile & HasCaller = {
      clock,
      logger: withFields(logger, { controller: name, key: reconcile.info.key }),
      failures: reconcile.failures,
      get: (kind, ref, options?: object) => reader.get(live(reconcile), caches.of(kind, 'read'), ref, options),
      list: (kind, options) => reader.list(live(reconcile), caches.of(kind, 'read'), options as object),
      children: (kind, options) =>
        reader.children(withPrimary(live(reconcile), 'children'), caches.of(kind, 'read'), options),
      serves: (kind) => reader.serves(live(reconcile), caches.of(kind, 'read')),
      kind: (kindName, extra?: object) =>
        perform(reconcile, () => dynamicKinds.use(reconcile, kindName), 'kind', extra),
      fetch: (kind, ref, extra?: object) => on('fetch', kind, (cache) => reader.fetch(reconcile, cache, ref), extra),
      fetchList: (kind, filter) => on('fetch', kind, (cache) => reader.fetchList(reconcile, cache, filter)),
      create: (kind, object, options) =>
        on('create', kind, (cache) => writer.create(reconcile, cache, object, options)),
      update: (kind, object, options) =>
        on('update', kind, (cache) => writer.put(reconcile, 'update', cache, object, options)),
      updateStatus: (kind, object, options) =>
        on('updateStatus', kind, (cache) => writer.put(reconcile, 'updateStatus', cache, object, options)),
      modify: (kind, ref, change, extra?: object) =>
        on('modify', kind, (cache) => writer.modify(reconcile, cache, ref, change as never), extra),
      patch: (kind, target, patch, options) =>
        on('patch', kind, (cache) => patcher.patch(reconcile, cache, target, patch, options)),
      scale: (kind, target, replicas, options) =>
        on('scale', kind, (cache) => patcher.scale(reconcile, cache, target, replicas, options)),
      delete: (kind, target, options) =>
        on('delete', kind, (cache) => writer.delete(reconcile, cache, target, options)),
      evict: (kind, target, options) =>
        on('evict', kind, (cache) => writer.delete(reconcile, cache, target, options, 'evict')),
      token: (kind, ref, options) => ask('token', kind, ref, options),
      logs: (kind, ref, options) => ask('logs', kind, ref, options),
      request: (request) =>
        perform(reconcile, () => {
          checkUse('request')
          return kubernetes(reconcile, 'request', storage).request({ ...request, signal: reconcile.signal })
        }),
      discover: (options) =>
        perform(reconcile, () => {
          checkUse('request')
          return kubernetes(reconcile, 'discover', storage).discover({ ...options, signal: reconcile.signal })
        }),
      apply: (kind, object, options) =>
        perform(reconcile, () => parts.apply(withPrimary(reconcile, 'apply'), kind, object, options)),
      prune: (kind, extra?: object) =>
        on('prune', kind, (cache) => children.prune(withPrimary(reconcile, 'prune'), cache), extra),
      setStatus: (input, extra?: object) =>
        perform(
          reconcile,
          () => {
            if (caches.primary.kind.polling) throw readOnlyError(caches.primary.kind)
            checkUse('setStatus')
            return parts.setStatus(withPrimary(reconcile, 'setStatus'), input)
          },
          'setStatus',
          extra,
        ),
      event(event) {
        const { key, primary, primaryCache } = withPrimary(live(reconcile), 'event')
        checkUse('event')
        recorder.record(key, name, primaryCache.kind.polling ? storage : primaryCache.storage, primary!, event)
      },
      // These come last, since V8 adds every field that follows a computed one by itself, and slowly.
      [reconcileOf]: reconcile,
      [findCaller]: caller,
    }
    return Object.defineProperty(ctx, 'signal', lazySignal) as unknown as Context
  }
}

const reconcileOf = Symbol('reconcile')
interface HasReconcile {
  readonly [reconcileOf]: Reconcile
}

function caller(this: HasReconcile): Caller {
  const reconcile = this[reconcileOf]
  if (reconcile.hasEnded) throw new Error(`The ctx for ${reconcile.info.key} was used after its reconcile had ended`)
  return reconcile.callerOf(reconcile)
}

/** A signal costs as much as a small reconcile, so it is made on first use. An own property survives `{ ...ctx }`. */
const lazySignal = {
  enumerable: true,
  get(this: HasReconcile): AbortSignal {
    return this[reconcileOf].signal
  },
}

/** The implementation works on plain objects; the types of kinds exist only for the user's compiler. */
type Untyped<C> = {
  [M in keyof C]: C[M] extends (first: infer First, ...rest: infer Rest) => unknown
    ? (first: Exclude<First, string>, ...rest: Rest) => unknown
    : C[M]
}
