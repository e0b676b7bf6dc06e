import { parseKey, TerminalError, toError } from '@reconcilekit/core'
import { describeObject } from '@reconcilekit/core/adapter'
import { backoffMs } from '@reconcilekit/core/internal'
import type { Result, RunContext } from '@reconcilekit/workqueue'
import { requeueDelayOf } from '@reconcilekit/workqueue/internal'
import { type Controller, hasWorkLeft, takesInvalid } from '../api/controller.ts'
import type { Observer } from '../api/observer.ts'
import type { OwnedKeys, WriteGuard } from '../api/ownership.ts'
import type { KindCache } from '../caches/kind-cache.ts'
import type { SyncGate } from '../caches/sync-gate.ts'
import { EchoFilter, type ReconcileOutcome } from '../consistency/echo.ts'
import type { FightDetector } from '../consistency/fights.ts'
import type { WriteBarriers } from '../consistency/write-barrier.ts'
import type { DynamicKinds } from '../reconcile/dynamic-kinds.ts'
import { Reconcile } from '../reconcile/reconcile.ts'
import type { Reconciler } from '../reconcile/reconciler.ts'
import type { Dependencies } from '../tracking/dependencies.ts'
import type { KeyState, KeyStates } from './key-state.ts'
import { limiterCaller } from './limiter-caller.ts'
import type { SinglePass } from './single-pass.ts'
import type { Timeouts } from './timeouts.ts'
import type { Waker } from './waker.ts'

/** A reconcile that keeps catching the error of a write whose outcome is unknown must slow down too. */
const unknownWriteBackoff = { baseMs: 250, maxMs: 15_000 }

export interface WorkerParts {
  readonly controller: Pick<Controller, 'name' | 'concurrency'>
  /** For `runOnce`, which drops periodic requeues. */
  readonly pass: SinglePass | undefined
  readonly primary: KindCache
  readonly keys: KeyStates
  readonly waker: Waker
  readonly hold: (key: string) => () => void
  /** Undefined for a key that is not ours. */
  readonly guardOf: (key: string) => WriteGuard | undefined
  readonly gate: SyncGate
  readonly dynamicKinds: DynamicKinds
  readonly invoke: Reconciler['invoke']
  readonly timeouts: Timeouts
  readonly dependencies: Dependencies
  readonly barriers: WriteBarriers
  readonly fights: FightDetector
  readonly observer: Required<Pick<Observer, 'onEvent' | 'aroundRun'>>
  readonly random: () => number
}

/** Makes the workqueue's handler, which takes one key through its reconcile and on to its write barrier. */
export function worker(parts: WorkerParts): (key: string, owned: OwnedKeys, context: RunContext) => Promise<Result> {
  const { controller, primary, keys, waker, timeouts, dependencies, barriers, fights, observer } = parts

  async function handle(key: string, owned: OwnedKeys, context: RunContext): Promise<Result> {
    const { signal, failures, waitedMs } = context
    const state = keys.ensure(key)
    const ifStopped = state.lastRunAt === undefined ? 'dismissed' : 'unfinished'
    const trigger = state.nextTrigger ?? { type: failures > 0 ? 'retry' : 'requeue' }
    const { contestedChange } = state
    state.nextTrigger = state.contestedChange = undefined
    // One worker is how a controller asks that its keys take turns, as when they share a pool of addresses.
    if (controller.concurrency === 1) await barriers.allLifted(owned.signal)
    if (owned.signal.aborted) return parts.pass?.noteEnd(key, ifStopped)

    const ref = parseKey(key)
    parts.dynamicKinds.forgetMissed(key)
    const guard = parts.guardOf(key)
    if (!guard || !primary.informerFor(ref.namespace)) return forget(state)
    const isHeldBack = parts.gate.holdsBack(key, primary, ref.namespace)
    if (!isHeldBack && !primary.covers(ref.namespace)) return forget(state)
    // An invalid object is neither reconciled nor gone. The informer has reported it, and says when it is fixed.
    const isInvalid = primary.rejection(ref) !== undefined
    const standIn = isInvalid && takesInvalid in controller ? primary.identityOfInvalid(ref) : undefined
    if (isHeldBack || (isInvalid && !standIn)) {
      keys.setPending(state, state.nextTrigger !== undefined)
      return keys.clearFailure(state)
    }

    const { hadOtherOwner } = owned
    const info = { controller: controller.name, key, trigger, waitedMs }
    const reconcile = new Reconcile({
      info,
      key: state,
      ref,
      guard,
      primaryCache: primary,
      hadOtherOwner,
      failures,
      standIn,
      callerOf: (one) => limiterCaller(one, context, guard.signal ?? owned.signal, timeouts),
    })
    state.echoFilter = new EchoFilter(reconcile.writes)
    timeouts.start(reconcile, signal)
    keys.noteStart(state, trigger)
    observer.onEvent({ type: 'reconcileStarted', reconcile: info })
    let result: Result = undefined
    let requeueAfterMs: number | undefined
    let error: Error | undefined
    try {
      result = await observer.aroundRun(info, () => parts.invoke(reconcile))
      requeueAfterMs = requeueDelayOf(result)
    } catch (thrown) {
      error = toError(thrown)
      // The reconcile's own error is the one to report.
      await reconcile.operations.finish().catch(() => {})
    }
    reconcile.hasEnded = true

    // It is woken when its cache has synced, or when it is in scope again. That is no failure, and needs no retry.
    const wasCutShort =
      error !== undefined && (error === reconcile.notSynced || !reconcile.isInScope || reconcile.wasDismissed)
    const outcome = !error ? 'succeeded' : wasCutShort || error instanceof TerminalError ? 'terminal' : 'failed'
    if (wasCutShort) error = undefined
    state.notSynced = reconcile.notSynced
    if (outcome === 'succeeded') dependencies.replace(state)
    else dependencies.extend(state)
    if (reconcile.hasCleanupLeft && !error) keys.cleaningUp.add(state)
    else if (keys.cleaningUp.size > 0) keys.cleaningUp.delete(state)
    const durationMs = timeouts.end(reconcile)
    observer.onEvent({ type: 'reconcileEnded', reconcile: info, durationMs, error, requeueAfterMs })
    if (contestedChange) fights.onReconciled(state, contestedChange, reconcile.writes, reconcile.primary?.metadata.uid)

    const isUnfinished =
      outcome === 'failed' || requeueAfterMs === 0 || (requeueAfterMs !== undefined && hasWorkLeft in result!)
    parts.pass?.noteEnd(key, reconcile.wasDismissed ? ifStopped : isUnfinished || wasCutShort ? 'unfinished' : 'done')
    raiseBarrier(state, reconcile, outcome, isUnfinished)
    if (error) throw error
    const isPeriodic = !isUnfinished && !reconcile.hasCleanupLeft
    return requeueAfterMs === undefined || (isPeriodic && parts.pass) ? undefined : { requeueAfterMs }
  }

  function forget(state: KeyState): void {
    if (!state.notSynced) parts.gate.forget(state.key)
    dependencies.drop(state)
    keys.delete(state)
  }

  function raiseBarrier(state: KeyState, reconcile: Reconcile, outcome: ReconcileOutcome, isUnfinished: boolean): void {
    const { key } = state
    const { primary: object, writes } = reconcile
    state.echoFilter!.end(outcome)?.forEach((routed) => waker.notify(key, routed))

    let release: (() => void) | undefined
    state.barrier = barriers.raise(writes, (unconfirmed) => {
      state.barrier = state.echoFilter = undefined
      keys.setPending(state, isUnfinished || state.nextTrigger !== undefined)
      // After a failure, the retry does all this.
      const redo = outcome === 'failed' ? undefined : unconfirmed
      const streak = state.unknownWriteStreak
      state.unknownWriteStreak = redo?.isUnknown ? streak + 1 : 0
      const delayMs = redo?.isUnknown && streak > 0 ? backoffMs(unknownWriteBackoff, streak, parts.random) : 0
      if (redo) waker.wake(key, { type: 'unconfirmed', object: redo.object }, { delayMs })
      // The change that won the race may not have passed the filter.
      if (object && outcome === 'failed' && reconcile.wasOvertaken()) {
        waker.wake(key, { type: 'update', object: describeObject(primary.kind, object.metadata) })
      }
      if (!object && !isUnfinished && !reconcile.hasCleanupLeft && !state.nextTrigger) {
        if (outcome === 'succeeded') parts.pass?.noteGone(key)
        forget(state)
      }
      writes.clear()
      release?.()
    })
    if (state.barrier) release = parts.hold(key)
  }

  return handle
}
