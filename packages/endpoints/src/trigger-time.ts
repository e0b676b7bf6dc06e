import { keyOf, type ObjectMeta, type ObjectRef } from '@reconcilekit/core'
import { canonicalTime, isEarlier } from './annotations.ts'
import type { Pod, Service } from './kinds.ts'
import { ListMemo, memoize } from './memoize.ts'
import { readyCondition } from './pod.ts'
import { namespaceOf, podMatcher } from './service.ts'

export interface TriggerTime {
  /** When the earliest change since the last successful sync happened, if that is known. */
  readonly time: string | undefined
  /** Call this once the sync has succeeded, with or without writes. Until then, a retry gets the same time. */
  readonly commit: () => void
}

export interface TriggerTimeTracker {
  /** Begins a sync. A Service that is new to the tracker, or re-created, gets its creation time. */
  observe(service: Service, pods: readonly Pod[]): TriggerTime
  /** Frees what is remembered of a Service that is gone. A late `commit` does not bring it back. */
  forget(service: ObjectRef): void
}

interface ServiceState {
  /** These differ for a Service that was deleted and created again. */
  readonly uid: string | undefined
  readonly creationTimestamp: string | undefined
  /** Undefined before the first successful sync. */
  transitions: readonly Transition[] | undefined
}

/** A pod's last change of readiness. */
interface Transition {
  readonly name: string
  readonly time: string | undefined
}

/** Returns a function from candidate pods to the transitions of the selected ones. */
const transitionReader = memoize((service: Service) => {
  const selects = podMatcher(service)
  const memo = new ListMemo<Pod, Transition>()
  const read = (pod: Pod): Transition | undefined =>
    selects(pod)
      ? { name: pod.metadata?.name ?? '', time: canonicalTime(readyCondition(pod)?.lastTransitionTime) }
      : undefined
  return (pods: readonly Pod[]) => memo.map(pods, read)
})

/** Finds the time of the change that caused a sync. Each controller needs a tracker of its own. */
export function triggerTimeTracker(): TriggerTimeTracker {
  const states = new Map<string, ServiceState>()
  return {
    observe(service, pods) {
      const { metadata = {} } = service
      const key = serviceKey(metadata)
      const { uid, creationTimestamp } = metadata
      let known = states.get(key)
      if (!known || known.uid !== uid || known.creationTimestamp !== creationTimestamp) {
        states.set(key, (known = { uid, creationTimestamp, transitions: undefined }))
      }
      const state = known
      const transitions = transitionReader(service)(pods)
      return {
        time: state.transitions ? earliestChange(state.transitions, transitions) : canonicalTime(creationTimestamp),
        commit: () => void (state.transitions = transitions),
      }
    },
    forget: (service) => void states.delete(serviceKey(service)),
  }
}

function serviceKey(metadata: ObjectMeta): string {
  return keyOf({ namespace: namespaceOf(metadata), name: metadata.name ?? '' })
}

function earliestChange(before: readonly Transition[], now: readonly Transition[]): string | undefined {
  let byName: Map<string, Transition> | undefined
  let earliest: string | undefined
  for (let i = 0; i < now.length; i++) {
    // An unchanged pod gives the same object, and any pod usually keeps its index.
    if (Object.is(now[i], before[i])) continue
    const { name, time } = now[i]!
    if (time === undefined) continue
    if (before[i]?.name !== name) byName ??= new Map(before.map((one) => [one.name, one]))
    const previous = (byName ? byName.get(name) : before[i])?.time
    if (previous !== undefined && !isEarlier(previous, time)) continue
    if (earliest === undefined || isEarlier(time, earliest)) earliest = time
  }
  return earliest
}
