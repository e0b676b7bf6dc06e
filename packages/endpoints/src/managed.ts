import type { AnyKind, ObjectMeta } from '@reconcilekit/core'
import { EndpointSlice } from './kinds.ts'
import { labelKeys } from './well-known.ts'

/** The name of the Service behind an Endpoints or a slice. Undefined unless its managed-by label is `managedBy`. */
export function managedServiceName(kind: AnyKind, { name, labels }: ObjectMeta, managedBy: string): string | undefined {
  const isSlice = kind.kind === EndpointSlice.kind
  if (labels?.[isSlice ? labelKeys.sliceManagedBy : labelKeys.endpointsManagedBy] !== managedBy) return undefined
  return (isSlice ? labels[labelKeys.serviceName] : name) || undefined
}
