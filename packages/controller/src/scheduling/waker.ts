import type { AddOptions, Workqueue } from '@reconcilekit/workqueue'
import type { Trigger } from '../api/explanation.ts'
import type { Emit } from '../api/observer.ts'
import type { FightDetector } from '../consistency/fights.ts'
import type { RoutedChange } from '../tracking/router.ts'
import type { KeyState, KeyStates } from './key-state.ts'

const urgent = { urgent: true }

/** The one way into a controller's workqueue. */
export interface Waker {
  /** Wakes a key for a change, unless that is an echo of its own write. */
  notify(this: void, key: string, routed: RoutedChange): void
  wake(key: string, trigger: Trigger, options?: AddOptions): void
}

export interface WakerParts {
  readonly keys: KeyStates
  readonly queue: Workqueue
  readonly fights: FightDetector
  readonly emit: Emit
  /** A key that is not is left to its owner, and is queued when it comes to this process. */
  readonly isOwned: (key: string) => boolean
}

export function waker(controller: string, { keys, queue, fights, emit, isOwned }: WakerParts): Waker {
  function notify(key: string, routed: RoutedChange): void {
    if (!isOwned(key)) return
    const state = keys.ensure(key)
    if (routed.asksForRetry) {
      fights.resume(state)
      return enqueue(state, { type: 'manual' }, urgent)
    }
    if (state.echoFilter?.suppresses(routed)) return
    const { cache, change, altersSpec } = routed
    fights.onChange(state, routed)
    const trigger = { type: change.type, object: `${cache.kind.kind} ${change.key}` }
    // A new spec may be the answer to a Retry-After, so it need not wait for one.
    enqueue(state, trigger, altersSpec ? urgent : undefined)
  }

  function wake(key: string, trigger: Trigger, options?: AddOptions): void {
    if (isOwned(key)) enqueue(keys.ensure(key), trigger, options)
  }

  function enqueue(state: KeyState, trigger: Trigger, options?: AddOptions): void {
    const { key } = state
    state.nextTrigger ??= trigger
    if (!options?.delayMs) keys.setPending(state, true)
    if (queue.add(key, options)) emit({ type: 'queued', controller, key, trigger })
  }

  return { notify, wake }
}
