import { type Context, type Controller, controller, labelsChanged, view } from '@reconcilekit/controller'
import {
  AlreadyExistsError,
  type AnyKind,
  ConflictError,
  type Kind,
  NotFoundError,
  type Stored,
  type StoredMeta,
  toError,
} from '@reconcilekit/core'
import {
  Endpoints,
  EndpointSlice,
  labelKeys,
  Node,
  nodeZone,
  Pod,
  podSelector,
  Service,
  type Plan,
  planEndpoints,
  planSlices,
  sendWrites,
  triggerTimeTracker,
  trimPod,
} from '@reconcilekit/endpoints'
import { skipLog } from './skip-log.ts'

/** The value of the managed-by labels. Only an object that carries it is ever deleted. */
export const managedBy = 'reconcilekit-endpoints-controller'

// Caches hold a few fields of each pod, and the labels of each node.
const Pods = view(Pod, { transform: trimPod })
const Nodes = view(Node, { metadataOnly: true, transform: ({ metadata: { labels } }) => ({ metadata: { labels } }) })

/** Kubernetes' Endpoints and EndpointSlice controllers. They remember trigger times, so make a new set for each run. */
export function endpointsControllers(): Controller[] {
  return [
    publisher('endpoints', Endpoints, [], {
      plan: (input, ctx) => planEndpoints({ ...input, current: ctx.get(Endpoints, { name: input.name }) }),
      failure: ({ writes }) => (writes[0]?.verb === 'create' ? 'FailedToCreateEndpoint' : 'FailedToUpdateEndpoint'),
    }),
    publisher('endpointslices', EndpointSlice, [Nodes], {
      plan: ({ namespace, name, ...input }, ctx) =>
        planSlices({
          ...input,
          current: ctx.list(EndpointSlice, { namespace, labels: `${labelKeys.serviceName}=${name}` }),
          zoneOf: (node) => ctx.get(Nodes, { name: node }, { select: nodeZone }),
          sliceNamed: (slice) => ctx.get(EndpointSlice, { name: slice }),
        }),
      failure: () => 'FailedToUpdateEndpointSlices',
    }),
    sweeper(Endpoints, labelKeys.endpointsManagedBy, ({ name }) => name),
    sweeper(EndpointSlice, labelKeys.sliceManagedBy, ({ labels }) => labels?.[labelKeys.serviceName]),
  ]
}

interface Input extends Pick<StoredMeta, 'namespace' | 'name'> {
  readonly service: Stored<Service>
  readonly pods: readonly Pod[]
  readonly managedBy: string
  readonly triggerTime: string | undefined
}

interface Output<T> {
  readonly plan: (input: Input, ctx: Context) => Plan<T>
  /** The reason of the Event that reports a failed write. */
  readonly failure: (plan: Plan<T>) => string
}

/** Keeps one kind of output right. Every read is tracked, so whatever could alter a plan runs its Service again. */
function publisher<T>(name: string, kind: Kind<T>, reads: readonly AnyKind[], output: Output<T>): Controller {
  const triggers = triggerTimeTracker()
  const skips = skipLog()
  return controller<typeof Service, AnyKind, AnyKind>({
    name,
    for: Service,
    reads: [Pods, ...reads],
    writes: [kind],
    uses: ['create', 'update', 'delete', 'event'],
    collectOrphans: false, // The sweepers do that, for our own outputs alone.
    // A run is a few small writes, and its Service goes unserved for as long as one hangs.
    timeoutMs: 20_000,
    async reconcile(service, ctx) {
      const { namespace, name } = service.metadata
      // The selected part has no resourceVersion, so a change to the rest of a pod wakes nothing.
      const pods = ctx.list(Pods, { namespace, labels: podSelector(service), select: trimPod })
      const trigger = triggers.observe(service, pods)
      const plan = output.plan({ namespace, name, service, pods, managedBy, triggerTime: trigger.time }, ctx)
      skips.report(service.metadata, plan.skipped, ctx.logger)
      try {
        await sendWrites(ctx, kind, plan.writes)
      } catch (error) {
        const lostRace = [ConflictError, AlreadyExistsError, NotFoundError].some((type) => error instanceof type)
        if (!lostRace) ctx.event({ type: 'Warning', reason: output.failure(plan), message: toError(error).message })
        throw error
      }
      trigger.commit()
    },
    gone(service) {
      triggers.forget(service)
      skips.forget(service)
    },
  })
}

/** Deletes our outputs whose Service is gone. Starting from the output also finds those left while we were down. */
function sweeper(
  kind: AnyKind,
  managedByKey: string,
  serviceOf: (output: StoredMeta) => string | undefined,
): Controller {
  return controller({
    name: `leftover-${kind.plural}`,
    for: kind,
    reads: [Service],
    writes: [kind],
    uses: ['delete'],
    collectOrphans: false,
    filter: labelsChanged,
    async reconcile({ metadata }, ctx) {
      const name = serviceOf(metadata)
      if (metadata.labels?.[managedByKey] !== managedBy || !name) return
      if (!ctx.get(Service, { name }, { select: () => true })) await ctx.delete(kind, metadata)
    },
  })
}
