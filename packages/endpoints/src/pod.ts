import { isRecord } from '@reconcilekit/core/adapter'
import { deepFreeze } from '@reconcilekit/core/internal'
import type { Container, Pod, PodCondition } from './kinds.ts'
import { isObjectList, objectsIn } from './lists.ts'
import { memoize } from './memoize.ts'
import { namedPorts } from './ports.ts'

export function readyCondition({ status }: Pod): PodCondition | undefined {
  const conditions = objectsIn(status?.conditions)
  for (let i = 0; i < conditions.length; i++) if (conditions[i]!.type === 'Ready') return conditions[i]
  return undefined
}

export function isReady(pod: Pod): boolean {
  // YAML reads an unquoted True as a boolean.
  const status: unknown = readyCondition(pod)?.status
  return status === 'True' || status === true
}

export function isFinished({ status }: Pod): boolean {
  return status?.phase === 'Succeeded' || status?.phase === 'Failed'
}

export function podIPs({ status }: Pod): readonly { readonly ip?: string }[] {
  if (status?.podIPs?.length) return status.podIPs
  return status?.podIP ? [{ ip: status.podIP }] : []
}

/** Says which field has a shape that cannot be read, if one has. */
export function shapeProblem({ metadata, spec, status }: Pod): string | undefined {
  if (typeof metadata?.name !== 'string' || metadata.name === '') return 'metadata.name must be a non-empty string'
  if (typeof (metadata.uid ?? '') !== 'string') return 'metadata.uid must be a string'
  if (spec != null && !isRecord(spec as unknown)) return 'spec must be an object'
  if (status != null && !isRecord(status as unknown)) return 'status must be an object'
  if (!isObjectList(status?.podIPs)) return 'status.podIPs must be a list of objects'
  if (!isObjectList(status?.conditions)) return 'status.conditions must be a list of objects'
  if (!areContainers(spec?.containers)) return 'spec.containers and their ports must be lists of objects'
  if (!areContainers(spec?.initContainers)) return 'spec.initContainers and their ports must be lists of objects'
  return undefined
}

function areContainers(containers: readonly Container[] | null | undefined): boolean {
  return containers == null || (isObjectList(containers) && containers.every(({ ports }) => isObjectList(ports)))
}

/**
 * Only what the planners and the trigger time tracker read of a pod. It has no `resourceVersion`, so two versions of
 * a pod that differ in nothing of importance give equal results, and no store accepts it as an update. A frozen pod
 * always gives the same frozen result.
 */
export const trimPod: (pod: Pod) => Pod = memoize((pod: Pod, isRemembered) =>
  isRemembered ? deepFreeze(trimmed(pod)) : trimmed(pod),
)

function trimmed(pod: Pod): Pod {
  const { name, namespace, uid, labels, deletionTimestamp } = pod.metadata ?? {}
  const metadata = { name, namespace, uid, labels, deletionTimestamp }
  const { spec, status } = pod
  // Left whole, so that the planners can report it.
  if (shapeProblem(pod)) return { metadata, spec, status }
  const ready = readyCondition(pod)
  const ports = namedPorts(spec).map(({ name, protocol, containerPort }) => ({ name, protocol, containerPort }))
  return {
    metadata,
    spec: {
      nodeName: spec?.nodeName,
      hostname: spec?.hostname,
      subdomain: spec?.subdomain,
      containers: ports.length > 0 ? [{ ports }] : undefined,
    },
    status: {
      phase: isFinished(pod) ? status?.phase : undefined,
      podIPs: podIPs(pod),
      conditions: ready && [{ type: ready.type, status: ready.status, lastTransitionTime: ready.lastTransitionTime }],
    },
  }
}
