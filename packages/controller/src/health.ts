import type { InformerHealth } from '@reconcilekit/informer'
import type { LeaderElection } from '@reconcilekit/lease'
import type { QueueStats } from '@reconcilekit/workqueue'
import type { FailingKey } from './failures.ts'

export interface CacheHealth extends InformerHealth {
  /** Such as `pods` or `orders.shop.example.com`. */
  readonly resource: string
  /** Absent for a cache of all namespaces. */
  readonly namespace?: string
  readonly size: number
}

export interface ControllerHealth extends QueueStats {
  readonly name: string
  /** Its caches are full and it is taking keys. False on a standby. */
  readonly started: boolean
  readonly concurrency: number
  /** How long each current run has been going. */
  readonly runAgesMs: readonly number[]
  /** The keys whose runs have ignored their timeout. */
  readonly stuck: readonly string[]
  readonly failing: readonly FailingKey[]
}

export interface Health {
  /** False while a run is stuck, which only a restart can mend. An outage of the store leaves it true. */
  readonly live: boolean
  /** Every cache is full and following the store. A standby can be ready. */
  readonly ready: boolean
  /** What is wrong, in words; empty when all is well. */
  readonly problems: readonly string[]
  readonly caches: readonly CacheHealth[]
  readonly controllers: readonly ControllerHealth[]
  /** Present with leader election. `lease` is the Lease's name. */
  readonly leadership?: ReturnType<LeaderElection['state']> & { readonly lease: string }
}

export function summarize(parts: Pick<Health, 'caches' | 'controllers' | 'leadership'>): Health {
  const { caches, controllers, leadership } = parts
  const unwell = caches.filter(({ healthy }) => !healthy)
  const problems = [
    ...unwell.map(cacheProblem),
    ...caches.flatMap(rejectionProblems),
    ...controllers.flatMap(controllerProblems),
    ...(leadership?.lastError ? [`Leader election is failing: ${leadership.lastError.message}`] : []),
  ]
  return { live: controllers.every(({ stuck }) => stuck.length === 0), ready: unwell.length === 0, problems, ...parts }
}

function cacheProblem({ resource, namespace, synced, lastError }: CacheHealth): string {
  const state = synced ? 'is stale' : 'has not synced'
  return `The cache of ${resource}${namespace ? ` in ${namespace}` : ''} ${state}${lastError ? `: ${lastError.message}` : ''}`
}

function rejectionProblems({ rejected }: CacheHealth): string[] {
  if (!rejected) return []
  return [`${rejected.error.message}${rejected.count > 1 ? ` (and ${rejected.count - 1} more were rejected)` : ''}`]
}

function controllerProblems({ name, stuck, failing }: ControllerHealth): string[] {
  const problems = stuck.map((key) => `Controller ${name} is stuck on ${key}`)
  const [first] = failing
  if (first) {
    const others = failing.length > 1 ? ` (and on ${failing.length - 1} more)` : ''
    problems.push(`Controller ${name} is failing on ${first.key}${others}: ${first.error.message}`)
  }
  return problems
}
