// Each type lists only the fields that this package reads or writes. A list may be `null`, as servers and YAML have it.
import { defineKind, type Kind, type Labels, type ObjectMeta } from '@reconcilekit/core'

export interface ServicePort {
  readonly name?: string
  readonly protocol?: string
  readonly appProtocol?: string
  readonly port: number
  readonly targetPort?: number | string
}

export interface Service {
  readonly metadata?: ObjectMeta
  readonly spec?: {
    readonly type?: string
    readonly selector?: Labels | null
    readonly ports?: readonly ServicePort[] | null
    readonly clusterIP?: string
    readonly clusterIPs?: readonly string[] | null
    readonly ipFamilies?: readonly string[] | null
    readonly ipFamilyPolicy?: string
    readonly publishNotReadyAddresses?: boolean
    readonly trafficDistribution?: string
  }
}

export interface Container {
  readonly name?: string
  readonly restartPolicy?: string
  readonly ports?:
    readonly { readonly name?: string; readonly protocol?: string; readonly containerPort: number }[] | null
}

export interface PodCondition {
  readonly type: string
  readonly status: string
  readonly lastTransitionTime?: string | null
}

export interface Pod {
  readonly metadata?: ObjectMeta
  readonly spec?: {
    readonly nodeName?: string
    readonly hostname?: string
    readonly subdomain?: string
    readonly containers?: readonly Container[] | null
    readonly initContainers?: readonly Container[] | null
  }
  readonly status?: {
    readonly phase?: string
    readonly podIP?: string
    readonly podIPs?: readonly { readonly ip?: string }[] | null
    readonly conditions?: readonly PodCondition[] | null
  }
}

export interface Node {
  readonly metadata?: ObjectMeta
}

export interface TargetRef {
  readonly kind?: string
  readonly namespace?: string
  readonly name?: string
  readonly uid?: string
  readonly resourceVersion?: string
}

export interface EndpointPort {
  readonly name?: string
  readonly protocol?: string
  readonly appProtocol?: string
  /** Always set in Endpoints. In a slice, absent means every port. */
  readonly port?: number
}

export interface EndpointAddress {
  readonly ip: string
  readonly hostname?: string
  readonly nodeName?: string
  readonly targetRef?: TargetRef
}

export interface EndpointSubset {
  readonly addresses?: readonly EndpointAddress[] | null
  readonly notReadyAddresses?: readonly EndpointAddress[] | null
  readonly ports?: readonly EndpointPort[] | null
}

export interface Endpoints {
  readonly metadata?: ObjectMeta
  readonly subsets?: readonly EndpointSubset[] | null
}

export interface SliceEndpoint {
  readonly addresses: readonly string[]
  readonly conditions?: { readonly ready?: boolean; readonly serving?: boolean; readonly terminating?: boolean }
  readonly hostname?: string
  readonly nodeName?: string
  readonly zone?: string
  readonly targetRef?: TargetRef
  readonly hints?: {
    readonly forZones?: readonly { readonly name: string }[] | null
    readonly forNodes?: readonly { readonly name: string }[] | null
  }
}

export interface EndpointSlice {
  readonly metadata?: ObjectMeta
  readonly addressType: string
  readonly endpoints?: readonly SliceEndpoint[] | null
  readonly ports?: readonly EndpointPort[] | null
}

export const Service: Kind<Service> = defineKind({ apiVersion: 'v1', kind: 'Service', plural: 'services' })

export const Pod: Kind<Pod> = defineKind({ apiVersion: 'v1', kind: 'Pod', plural: 'pods' })

export const Node: Kind<Node> = defineKind({ apiVersion: 'v1', kind: 'Node', plural: 'nodes', namespaced: false })

export const Endpoints: Kind<Endpoints> = defineKind({ apiVersion: 'v1', kind: 'Endpoints', plural: 'endpoints' })

export const EndpointSlice: Kind<EndpointSlice> = defineKind({
  apiVersion: 'discovery.k8s.io/v1',
  kind: 'EndpointSlice',
  plural: 'endpointslices',
})
