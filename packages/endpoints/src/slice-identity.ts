import { hash } from 'node:crypto'
import {
  controllerOf,
  controllerReference,
  jsonEqual,
  type Labels,
  type ObjectMeta,
  type OwnerReference,
  type StoredObject,
} from '@reconcilekit/core'
import type { Family } from './address.ts'
import type { OwnMeta } from './annotations.ts'
import { type EndpointSlice, Service } from './kinds.ts'
import { objectsIn } from './lists.ts'
import { memoizeNamed } from './memoize.ts'
import { outputLabels } from './plan.ts'
import { namespaceOf, type ServiceView } from './service.ts'
import { labelKeys } from './well-known.ts'

/** Whether a live slice carries the labels of this Service and this controller. Only such a slice may be deleted. */
export function isManaged({ metadata }: EndpointSlice, service: ObjectMeta, managedBy: string): boolean {
  return (
    metadata?.labels?.[labelKeys.sliceManagedBy] === managedBy &&
    metadata.labels[labelKeys.serviceName] === service.name &&
    namespaceOf(metadata) === namespaceOf(service) &&
    !metadata.deletionTimestamp
  )
}

export const sliceIdentity: (service: ServiceView, managedBy: string) => SliceIdentity = memoizeNamed(
  (service, managedBy) => new SliceIdentity(service, managedBy),
)

/** The names, labels and owner that tie slices to one Service and one controller. */
export class SliceIdentity {
  readonly #service: ServiceView
  readonly #managedBy: string
  readonly #labels: Labels
  /** Undefined for a Service without a uid, which no reference can name. */
  readonly #owner: OwnerReference | undefined
  #prefix: string | undefined

  constructor(service: ServiceView, managedBy: string) {
    const { name, uid } = service
    this.#service = service
    this.#managedBy = managedBy
    this.#labels = outputLabels(service, { [labelKeys.serviceName]: name, [labelKeys.sliceManagedBy]: managedBy })
    const head = { apiVersion: Service.apiVersion, kind: Service.kind, metadata: { name, uid } }
    this.#owner = uid === undefined ? undefined : controllerReference(head as StoredObject)
  }

  /** Such as `web-3f9a1c07d2-ipv4-0`. */
  name(family: Family, index: number): string {
    return `${this.#namePrefix()}${family.toLowerCase()}-${index}`
  }

  /** Whether a slice may be rewritten: it is managed, or was made here and has lost labels. Nobody else claims it. */
  canUse(slice: EndpointSlice): boolean {
    const { metadata = {} } = slice
    const controller = controllerOf({ metadata: { ownerReferences: objectsIn(metadata.ownerReferences) } })
    if (controller && this.#owner && controller.uid !== this.#owner.uid) return false
    if (isManaged(slice, this.#service, this.#managedBy)) return true
    return (
      !metadata.deletionTimestamp &&
      (metadata.labels?.[labelKeys.sliceManagedBy] || this.#managedBy) === this.#managedBy &&
      Boolean(metadata.name?.startsWith(this.#namePrefix()))
    )
  }

  hasRightMetadata({ metadata }: EndpointSlice): boolean {
    return (
      jsonEqual(metadata?.labels, this.#labels) &&
      (!this.#owner || objectsIn(metadata?.ownerReferences).some((owner) => jsonEqual(owner, this.#owner)))
    )
  }

  /** A copy of a slice's metadata, with the right namespace, labels and owner. */
  repair(slice: Pick<EndpointSlice, 'metadata'>): OwnMeta {
    const metadata: OwnMeta = { ...slice.metadata }
    metadata.namespace = this.#service.namespace
    metadata.labels = { ...this.#labels }
    const owner = this.#owner
    if (!owner) return metadata
    const owners = (metadata.ownerReferences = [{ ...owner }])
    for (const other of objectsIn(slice.metadata?.ownerReferences)) if (other.uid !== owner.uid) owners.push(other)
    return metadata
  }

  /** A re-created Service, and another controller, get names of their own. */
  #namePrefix(): string {
    const { namespace, name, uid = '' } = this.#service
    return (this.#prefix ??= `${name}-${hash('sha256', `${namespace}/${name}/${uid}/${this.#managedBy}`).slice(0, 10)}-`)
  }
}
