import { type Environment, keyOf, parseKey, type Storage } from '@reconcilekit/core'
import { environment } from '@reconcilekit/core/adapter'
import type { Term } from '@reconcilekit/lease'
import { workqueue } from '@reconcilekit/workqueue'
import { type Controller, takesInvalid } from '../api/controller.ts'
import type { Explanation, KeySummary } from '../api/explanation.ts'
import type { ControllerHealth } from '../api/health.ts'
import type { Emit, Observer } from '../api/observer.ts'
import { leadingBucket, type OwnedKeys, type Shards, type WriteGuard } from '../api/ownership.ts'
import type { DeclaredCaches } from '../caches/declared-caches.ts'
import type { AnyInformer, KindCache } from '../caches/kind-cache.ts'
import { SyncGate } from '../caches/sync-gate.ts'
import { FightDetector } from '../consistency/fights.ts'
import { awaitedBy, WriteBarriers } from '../consistency/write-barrier.ts'
import { WriteMemo } from '../consistency/write-memo.ts'
import type { EventRecorder } from '../features/event-recorder.ts'
import type { GarbageCollector } from '../features/garbage-collector.ts'
import { DynamicKinds } from '../reconcile/dynamic-kinds.ts'
import { reconciler } from '../reconcile/reconciler.ts'
import { Dependencies } from '../tracking/dependencies.ts'
import { describeDependencies } from '../tracking/describe.ts'
import { Router } from '../tracking/router.ts'
import { withFailureHook } from './failure-hook.ts'
import { keyGrouping } from './groups.ts'
import { KeyStates } from './key-state.ts'
import { keyOfRow, presenceOf } from './presence.ts'
import { OwnedShards } from './shards.ts'
import type { SinglePass } from './single-pass.ts'
import { KeySource } from './source.ts'
import { Timeouts } from './timeouts.ts'
import { waker as makeWaker } from './waker.ts'
import { worker } from './worker.ts'

/** Real changes go ahead of the first reconcile of every key. */
const startUpOptions = { priority: -1 }
const startUp = Object.freeze({ type: 'start' })

export interface LoopParts extends Environment {
  readonly storage: Storage
  readonly caches: DeclaredCaches
  readonly observer: Required<Observer>
  readonly recorder: EventRecorder
  readonly collector: GarbageCollector | undefined
  readonly drainTimeoutMs: number
  /** For `runOnce`: periodic requeues are dropped, and a source gets one turn. */
  readonly pass: SinglePass | undefined
}

export interface Unfinished {
  readonly what: string
  readonly error?: Error
  /** Waiting will not help. */
  readonly isFinal?: boolean
}

/** One controller for one term. */
export interface ControllerLoop {
  run(owned: OwnedKeys): Promise<void>
  /** Resolves when `run` is taking keys, or has ended. */
  readonly started: Promise<void>
  /** Whether `run` has begun to take keys. */
  hasStarted(): boolean
  /** Takes one bucket's keys for a term. Call it once the loop has started. */
  runShard(term: Term, bucket: number): Promise<void>
  health(): ControllerHealth
  /** The runtime adds who owns the key. */
  explain(key: string): Omit<Explanation, 'isOwn'>
  keys(): Iterable<KeySummary>
  /** What keeps a single pass from being complete, beside the failures that `health` lists. */
  unfinished(): Unfinished[]
}

/** Puts a controller's parts together, subscribes them to the caches, and runs the workqueue. */
export function controllerLoop(controller: Controller, parts: LoopParts): ControllerLoop {
  const { caches, drainTimeoutMs, pass, clock, random } = parts
  const { name, concurrency, backoff, retryLimit, debounceMs, timeoutMs } = controller
  const { primary } = caches
  /** Set once the loop is taking keys. */
  let owned: OwnedKeys | undefined
  let ownedShards: OwnedShards | undefined
  const started = Promise.withResolvers<void>()
  const guardOf = (key: string): WriteGuard | undefined => (ownedShards ? ownedShards.guardOf(key) : owned!.guard)

  const keys = new KeyStates(clock)
  const emit: Emit = (event) => {
    keys.record(event)
    if (event.type === 'reconcileEnded') ownedShards?.onReconcileEnded()
    parts.observer.onEvent(event)
  }
  const observer = { ...parts.observer, onEvent: emit }
  const groupOf = keyGrouping(controller, primary, emit)
  /** Under a budget, the first keys are gathered, and the pass decides their order, the turns of groups included. */
  let firstKeys = pass?.hasBudget ? new Set<string>() : undefined
  const queue = workqueue({
    ...environment(parts),
    concurrency,
    backoff,
    retryLimit,
    groupBy: firstKeys ? undefined : groupOf,
    debounceMs,
    drainTimeoutMs,
    // Whoever runs next starts from the state of the store, so waiting keys need not hold up a stop.
    drain: 'running',
    handle: (key, context) => handle(key, owned!, context),
    onError: (error, key, failure) => emit({ type: 'keyFailed', controller: name, key, error, ...failure }),
  })
  const hold = (key: string): (() => void) => queue.hold(key)
  const dependencies = new Dependencies((cache) => dynamicKinds.onUnused(cache))
  const gate = new SyncGate({ clock, subscribe, onLeave, wake: wakeForScope })
  const dynamicKinds: DynamicKinds = new DynamicKinds(controller, {
    ...parts,
    gate,
    dependencies,
    wake: (key, object) => waker.wake(key, { type: 'scope', object }),
  })
  const cachedObjects = (): number => caches.all.reduce((sum, { size }) => sum + size, 0)
  const memos = {
    applied: new WriteMemo(cachedObjects),
    patched: new WriteMemo(cachedObjects),
    status: new WriteMemo(() => primary.size),
  }
  const router = new Router(controller, caches, dependencies, emit)
  const fights = new FightDetector(name, clock, hold, emit)
  const waker = makeWaker(name, { keys, queue, fights, emit, isOwned: (key) => !ownedShards || !!guardOf(key) })
  const barriers = new WriteBarriers(parts)
  const timeouts = new Timeouts(clock, timeoutMs, emit)
  const calls = reconciler(controller, { ...parts, gate, dependencies, dynamicKinds, memos, observer })
  const invoke = withFailureHook(controller, calls, timeouts, emit)
  const scheduling = { guardOf, gate, dynamicKinds, keys, waker, hold, timeouts, dependencies, barriers, fights }
  const handle = worker({ ...scheduling, controller, pass, primary, invoke, observer, random })
  const source =
    controller.source &&
    new KeySource(controller.source, {
      ...parts,
      isSinglePass: pass !== undefined,
      keyFor: (ref) => router.keyFor(ref),
      wake(key) {
        // No cache shows a key that has no object, so its next owner would not know that `gone` is due.
        const retain = !!ownedShards && !!controller.gone && !primary.get(parseKey(key))
        // A source names its keys in the same order each time, which under a budget would starve the last.
        if (guardOf(key) && !retain) waker.wake(key, { type: 'source' }, pass?.hasBudget ? startUpOptions : undefined)
        else ownedShards!.forward(key, retain)
      },
      onError: (message, error) => emit({ type: 'error', controller: name, message, error }),
    })

  function wakeAtStart(key: string): void {
    if (firstKeys) firstKeys.add(key)
    else waker.wake(key, startUp, startUpOptions)
  }

  function queueFirstKeys(): void {
    const arranged = firstKeys && pass!.arrange(firstKeys, groupOf)
    firstKeys = undefined
    arranged?.forEach(wakeAtStart)
  }

  function wakeForScope(key: string, cache: KindCache): void {
    waker.wake(key, { type: 'scope', object: cache.collection })
  }

  function onAvailability(cache: KindCache): void {
    for (const key of dependencies.affectedByAvailability(cache)) wakeForScope(key, cache)
  }

  function subscribe(cache: KindCache, informer: AnyInformer): () => void {
    let wasServed = cache.isServed
    const subscriptions = [
      barriers.follow(informer),
      informer.on('change', (change) => {
        if (cache === primary) calls.notePrimary(change.object)
        // What a cache holds when it joins later is news to the keys that have run.
        if (change.cause === 'initial' && !owned) return router.forEachInitialKey(cache, change, wakeAtStart)
        barriers.noteChange(informer, change.key)
        if (change.type === 'delete') for (const memo of Object.values(memos)) memo.forget(change.old.metadata.uid)
        router.route(cache, change, waker.notify)
      }),
      informer.on('reject', ({ key: objectKey }) => {
        barriers.noteChange(informer, objectKey)
        const trigger = { type: 'validity', object: `${cache.kind.kind} ${objectKey}` } as const
        for (const key of router.keysForValidity(cache, objectKey)) waker.wake(key, trigger)
      }),
      informer.on('rewind', () => Object.values(memos).forEach((memo) => memo.clear())),
    ]
    const noteAvailability = (): void => {
      if (!wasServed && (wasServed = cache.isServed)) onAvailability(cache)
    }
    if (cache === primary && takesInvalid in controller) for (const { key } of informer.rejections()) wakeAtStart(key)
    if (cache.isOptional) subscriptions.push(informer.on('progress', noteAvailability))
    return () => subscriptions.forEach((unsubscribe) => unsubscribe())
  }

  /** The namespace's own keys are woken to be forgotten. Its objects are not deleted, so their owners are not woken. */
  function onLeave(cache: KindCache, informer: AnyInformer): void {
    onAvailability(cache)
    for (const object of informer.list()) {
      const objectKey = keyOf(object.metadata)
      if (cache === primary) wakeForScope(objectKey, cache)
      dependencies.forEachAffected(cache, objectKey, object, undefined, (key) => wakeForScope(key, cache))
    }
  }

  function forEachKey(visit: (key: string) => void): void {
    router.forEachKey(visit)
    if (takesInvalid in controller) for (const { key } of primary.rejections()) visit(key)
  }

  function takeShards(shards: Shards, signal: AbortSignal): OwnedShards {
    return new OwnedShards(controller, {
      clock,
      drainTimeoutMs,
      shards,
      emit,
      forEachKey,
      catchUp: () => gate.catchUp(signal),
      onGain() {
        for (const memo of Object.values(memos)) memo.clear()
        controller.onStart?.()
      },
      wakeAtStart,
      wakeForSource: (key) => waker.wake(key, { type: 'source' }),
      // A key that is not ours is forgotten in its turn, when its barrier has lifted.
      onLoss(isLost) {
        for (const { key } of keys.values()) if (isLost(key)) queue.add(key, { urgent: true })
      },
      running: () => timeouts.running(),
    })
  }

  return {
    async run(ownedKeys) {
      const { signal, hadOtherOwner, shards } = ownedKeys
      ownedShards = shards && takeShards(shards, signal)
      const stopListening = ownedShards?.listen()
      try {
        const synced = Promise.all(caches.all.map((cache) => gate.follow(cache, hadOtherOwner && !shards, signal)))
        await synced.catch((error: unknown) => {
          if (!signal.aborted) throw error
        })
        queueFirstKeys()
        if (signal.aborted) return
        if (!shards) controller.onStart?.()
        owned = ownedKeys
        started.resolve()
        await Promise.all([queue.run(signal), !shards && source?.run(signal)])
      } finally {
        started.resolve()
        stopListening?.()
        pass?.finish(
          keys,
          takesInvalid in controller ? [] : primary.rejections().map(({ key, error }) => ({ key, error })),
        )
        for (const part of [barriers, timeouts, fights, dynamicKinds, gate]) part.close()
      }
    },

    started: started.promise,
    hasStarted: () => !!owned,

    async runShard(term, bucket) {
      await Promise.all([ownedShards!.hold(term, bucket), bucket === leadingBucket && source?.run(term.signal)])
    },

    health() {
      const [failing, fighting] = [keys.failing(), fights.current()]
      const pending = keys.pendingExcept(fighting) + Number(source?.awaitsTurn ?? false) + (ownedShards?.arriving ?? 0)
      const figures = { ...queue.stats(), ...timeouts.health(), failing, fighting, pending }
      return { name, kind: primary.kind.kind, started: !!owned, concurrency, ...figures }
    },

    explain(text) {
      const key = primary.kind.polling ? keyOfRow(primary.kind, text) : text
      const state = keys.get(key)
      const queued = queue.inspect(key)
      const bucket = ownedShards?.bucketOf(key)
      const ref = parseKey(key)
      const error = primary.rejection(ref) ?? state?.failure?.error ?? state?.notSynced
      const object = `${primary.kind.kind} ${key}`
      return {
        key,
        object,
        ...presenceOf(primary, ref, object),
        state: queued?.state ?? 'idle',
        lastTrigger: state?.lastTrigger,
        lastRunAt: state?.lastRunAt,
        ...describeDependencies(state),
        awaitedWrites: state?.barrier ? awaitedBy(state.barrier) : [],
        failures: state?.failure?.failures ?? 0,
        lastError: error && String(error),
        nextRunInMs: queued?.dueInMs,
        ...(bucket !== undefined && {
          shard: { bucket, holder: owned?.shards!.holderOf(bucket), isOwn: !!guardOf(key) },
        }),
      }
    },

    *keys() {
      for (const { key, failure, notSynced } of keys.values()) {
        const state = queue.inspect(key)?.state ?? 'idle'
        yield { key, state, failures: failure?.failures ?? 0, awaitsCache: !!notSynced }
      }
    },

    unfinished() {
      const left: Unfinished[] = []
      for (const { key } of keys.cleaningUp)
        left.push({ what: `Controller ${name} has not finished cleaning up ${key}` })
      const invalid = takesInvalid in controller ? undefined : primary.rejections()[0]?.key
      if (invalid)
        left.push({ what: `Controller ${name} cannot reconcile ${invalid}, which is invalid`, isFinal: true })
      if (source?.lastError) left.push({ what: `The source of controller ${name} is failing`, error: source.lastError })
      return left
    },
  }
}
