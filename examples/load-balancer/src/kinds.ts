// Each type lists only the fields that this example reads or writes. A list may be `null`, as YAML has it.
import { defineKind, type Kind } from '@reconcilekit/core'

export interface ServicePort {
  readonly name?: string
  readonly protocol?: string
  readonly appProtocol?: string
  readonly port: number
  readonly nodePort?: number
  readonly targetPort?: number | string
}

export interface Ingress {
  readonly ip?: string
  readonly ipMode?: 'VIP' | 'Proxy'
  readonly hostname?: string
  readonly ports?: readonly { readonly port: number; readonly protocol: string; readonly error?: string }[]
}

export interface LoadBalancerStatus {
  readonly ingress?: readonly Ingress[] | null
}

export interface Service {
  readonly spec?: {
    readonly type?: string
    readonly ports?: readonly ServicePort[] | null
    readonly loadBalancerClass?: string
    readonly loadBalancerIP?: string
    readonly loadBalancerSourceRanges?: readonly string[] | null
    readonly externalIPs?: readonly string[] | null
    readonly externalTrafficPolicy?: string
    readonly healthCheckNodePort?: number
    readonly sessionAffinity?: string
    readonly sessionAffinityConfig?: object
    readonly ipFamilies?: readonly string[] | null
  }
  readonly status?: { readonly loadBalancer?: LoadBalancerStatus }
}

export interface NodeAddress {
  /** Such as `InternalIP` or `Hostname`. */
  readonly type: string
  readonly address: string
}

export interface Node {
  readonly spec?: { readonly providerID?: string; readonly taints?: readonly { readonly key: string }[] | null }
  readonly status?: { readonly addresses?: readonly NodeAddress[] | null }
}

export const Service: Kind<Service> = defineKind({ apiVersion: 'v1', kind: 'Service', plural: 'services' })

export const Node: Kind<Node> = defineKind({ apiVersion: 'v1', kind: 'Node', plural: 'nodes', namespaced: false })
