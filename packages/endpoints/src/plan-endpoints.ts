import { type Draft, jsonEqual } from '@reconcilekit/core'
import { checkOptions } from '@reconcilekit/core/adapter'
import { copyJson } from '@reconcilekit/core/internal'
import { type OwnMeta, setAnnotation, setTriggerTime } from './annotations.ts'
import { type Backend, readBackends } from './backends.ts'
import { sameSubsets } from './equality.ts'
import { Endpoints, type Service } from './kinds.ts'
import { objectsIn } from './lists.ts'
import { memoizeNamed } from './memoize.ts'
import { checkPlanOptions, deletion, outputLabels, type Plan, type PlanOptions, planOptions } from './plan.ts'
import { type ServiceView, viewService } from './service.ts'
import { type PackedSubset, packListings } from './subsets.ts'
import { truncateSubsets } from './truncate.ts'
import { annotationKeys, labelKeys } from './well-known.ts'

export interface PlanEndpointsOptions extends PlanOptions {
  /** Undefined when the Service is gone. */
  readonly service: Service | undefined
  /** The Endpoints with the Service's name, whoever wrote it. */
  readonly current: Endpoints | undefined
}

const labelsOf = memoizeNamed((view: ServiceView, managedBy) =>
  outputLabels(view, { [labelKeys.endpointsManagedBy]: managedBy }),
)

/**
 * Plans the one write, if any, that makes a Service's Endpoints right.
 * @throws InvalidError for a Service that the API server would have refused. No pod causes an error.
 */
export function planEndpoints(options: PlanEndpointsOptions): Plan<Endpoints> {
  checkOptions('planEndpoints', options, planOptions)
  checkPlanOptions(options)
  const { service, pods, current, managedBy, triggerTime, addressPolicy } = options
  const view = service && viewService(service)
  if (!view)
    return { writes: current && isLeftover(current, options) ? [deletion(current.metadata!)] : [], skipped: [] }

  const { backends, skipped } = readBackends(view, pods, view.families[0], addressPolicy)
  const all = buildSubsets(view, backends)
  const subsets = truncateSubsets(all)
  const overCapacity = subsets === all ? undefined : 'truncated'
  const labels = labelsOf(view, managedBy)
  if (
    current &&
    sameSubsets(current.subsets, subsets) &&
    jsonEqual(current.metadata?.labels, labels) &&
    current.metadata?.annotations?.[annotationKeys.overCapacity] === overCapacity
  ) {
    return { writes: [], skipped }
  }

  const metadata: OwnMeta = { ...current?.metadata, name: view.name, namespace: view.namespace, labels: { ...labels } }
  setAnnotation(metadata, annotationKeys.overCapacity, overCapacity)
  setTriggerTime(metadata, triggerTime)
  const { apiVersion, kind } = Endpoints
  const object: Omit<Draft<Endpoints>, 'subsets'> & { subsets?: PackedSubset[] } = {
    ...current,
    apiVersion,
    kind,
    metadata,
    subsets: copyJson(subsets),
  }
  if (subsets.length === 0) delete object.subsets
  return { writes: [{ verb: current ? 'update' : 'create', object }], skipped }
}

/** Whether to delete the Endpoints of a Service that is gone or has no selector. */
function isLeftover({ metadata, subsets }: Endpoints, { service, managedBy }: PlanEndpointsOptions): boolean {
  if (metadata?.labels?.[labelKeys.endpointsManagedBy] !== managedBy || metadata.deletionTimestamp) return false
  // People drop a selector in order to list addresses by hand, and `kubectl apply` leaves our label on their list.
  const handWritten = objectsIn(subsets)
    .flatMap((subset) => [...objectsIn(subset.addresses), ...objectsIn(subset.notReadyAddresses)])
    .some(({ targetRef }) => targetRef?.kind !== 'Pod')
  return !(service && handWritten)
}

function buildSubsets(service: ServiceView, backends: readonly Backend[]): PackedSubset[] {
  const portless = service.headless && service.ports.length === 0
  const listed: Backend[] = []
  for (const backend of backends) {
    const { terminating, portSet } = backend
    if ((!terminating || service.publishNotReady) && (portSet.ports.length > 0 || portless)) listed.push(backend)
  }
  return packListings(listed)
}
