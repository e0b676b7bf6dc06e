/** The labels that Kubernetes gives a meaning on Endpoints, slices and Nodes. */
export const labelKeys = {
  serviceName: 'kubernetes.io/service-name',
  headless: 'service.kubernetes.io/headless',
  endpointsManagedBy: 'endpoints.kubernetes.io/managed-by',
  sliceManagedBy: 'endpointslice.kubernetes.io/managed-by',
  zone: 'topology.kubernetes.io/zone',
} as const

/** The annotations that Kubernetes gives a meaning on Endpoints, slices and Services. */
export const annotationKeys = {
  triggerTime: 'endpoints.kubernetes.io/last-change-trigger-time',
  overCapacity: 'endpoints.kubernetes.io/over-capacity',
  topologyMode: 'service.kubernetes.io/topology-mode',
  topologyAwareHints: 'service.kubernetes.io/topology-aware-hints',
} as const
