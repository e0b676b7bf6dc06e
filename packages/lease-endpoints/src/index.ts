export { type LeaseEndpoints, leaseEndpoints, type ReconcileOptions } from './lease-endpoints.ts'
export type { LeaseEndpointsOptions } from './options.ts'
