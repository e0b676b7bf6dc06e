import {
  type AnyKind,
  compileFilter,
  controllerOf,
  type Environment,
  type Filter,
  type Kind,
  type ObjectMeta,
  type ObjectRef,
  resourceOf,
  type Storage,
  type StoredObject,
} from '@reconcilekit/core'
import { type Informer, informer } from '@reconcilekit/informer'
import { namespacesOf, viewOptions } from './view.ts'

export type AnyInformer = Informer<StoredObject>

/** The annotation that names the controller of a child, so that another with the same owner never prunes it. */
export const appliedBy = 'reconcilekit/applied-by'

export interface CacheOptions extends Environment {
  readonly storage: Storage
  readonly namespaces: readonly string[] | undefined
  /** Whether `childrenOf` will be called. */
  readonly indexChildren: boolean
}

/** The cache of one kind or view: an informer for each of its namespaces, or one for all. */
export class Cache {
  readonly kind: AnyKind
  /** The same for all views and versions of the kind. */
  readonly resource: string
  readonly informers: ReadonlyMap<string | undefined, AnyInformer>
  /** Selectors hide some objects, so absence from the cache proves nothing. */
  readonly selective: boolean
  /** Whether the selectors let a whole object in. */
  readonly admits: (object: StoredObject) => boolean

  constructor(kind: AnyKind, { namespaces, indexChildren, ...options }: CacheOptions) {
    const { labels, fields, metadataOnly, transform } = viewOptions(kind)
    this.kind = kind
    this.resource = resourceOf(kind)
    this.selective = labels !== undefined || fields !== undefined
    this.admits = compileFilter({ labels, fields })
    const shared = {
      ...options,
      labels,
      fields,
      metadataOnly,
      transform: transform && keepingLifecycle(transform as (object: StoredObject) => object),
      indexes: indexChildren ? { controller: controllerUid } : undefined,
    }
    this.informers = new Map(
      (namespacesOf(kind, namespaces) ?? [undefined]).map((namespace) => [
        namespace,
        informer(kind as Kind<object>, { ...shared, namespace }) as unknown as AnyInformer,
      ]),
    )
  }

  get size(): number {
    return [...this.informers.values()].reduce((sum, { size }) => sum + size, 0)
  }

  /** Undefined for a namespace that the cache does not cover. */
  informerFor(namespace: string | undefined): AnyInformer | undefined {
    return this.informers.get(undefined) ?? this.informers.get(namespace)
  }

  get(ref: ObjectRef): StoredObject | undefined {
    return this.informerFor(ref.namespace)?.get(ref)
  }

  list(filter: Pick<Filter, 'namespace' | 'labels'> = {}): StoredObject[] {
    if (filter.namespace !== undefined) return [...(this.informerFor(filter.namespace)?.list(filter) ?? [])]
    return [...this.informers.values()].flatMap((one) => one.list(filter))
  }

  /** The objects that the owner with this uid controls. */
  childrenOf(uid: string): StoredObject[] {
    return [...this.informers.values()].flatMap((one) => one.byIndex('controller', uid))
  }
}

function controllerUid(object: StoredObject): string[] {
  const owner = controllerOf(object)
  return owner ? [owner.uid] : []
}

/** Selectors, owners, finalizers and the write barrier rely on these. */
const lifecycleFields = ['labels', 'ownerReferences', 'finalizers', 'deletionTimestamp', 'generation'] as const

function keepingLifecycle(transform: (object: StoredObject) => object): (object: StoredObject) => object {
  return (object) => {
    const part: { readonly metadata?: ObjectMeta } = transform(object)
    if (!part.metadata || part.metadata === object.metadata) return part
    const metadata: Record<string, unknown> = { ...part.metadata }
    for (const field of lifecycleFields) {
      if (object.metadata[field] !== undefined) metadata[field] = object.metadata[field]
    }
    const applier = object.metadata.annotations?.[appliedBy]
    if (applier !== undefined) metadata.annotations = { ...part.metadata.annotations, [appliedBy]: applier }
    return { ...part, metadata }
  }
}
