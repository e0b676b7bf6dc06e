import { type AnyKind, type CollectionOptions, type ObjectRef, resourceOf } from '@reconcilekit/core'
import {
  checkNamespace,
  checkRef,
  formatFieldSelector,
  formatLabelSelector,
  parseFieldSelector,
  parseLabelSelector,
} from '@reconcilekit/core/adapter'

export type Query = Readonly<Record<string, string | number | boolean | undefined>>

export function collectionPath(kind: AnyKind, namespace: string | undefined): string {
  checkNamespace(kind, namespace)
  const scope = namespace === undefined ? '' : `/namespaces/${namespace}`
  return `/${kind.group ? 'apis' : 'api'}/${kind.apiVersion}${scope}/${kind.plural}`
}

export function objectPath(kind: AnyKind, ref: Partial<ObjectRef>): string {
  checkRef(kind, ref)
  return `${collectionPath(kind, ref.namespace)}/${encodeURIComponent(ref.name!)}`
}

/** Leaves out parameters that are absent or empty. */
export function withQuery(path: string, query: Query): string {
  let separator = '?'
  for (const name in query) {
    const value = query[name]
    if (value === undefined || value === '') continue
    path += `${separator}${encodeQuery(name)}=${encodeQuery(String(value))}`
    separator = '&'
  }
  return path
}

function encodeQuery(text: string): string {
  return encodeURIComponent(text.toWellFormed())
}

export function selectorQuery({ labels, fields }: CollectionOptions): Query {
  return {
    labelSelector: formatLabelSelector(parseLabelSelector(labels)),
    fieldSelector: formatFieldSelector(parseFieldSelector(fields)),
  }
}

/** A server that cannot send metadata alone sends whole objects, which are trimmed here. */
export function acceptMetadata(as: 'PartialObjectMetadata' | 'PartialObjectMetadataList'): string {
  return `application/json;as=${as};g=meta.k8s.io;v=v1,application/json`
}

/** Such as `pods in default`, for messages. */
export function describeCollection(kind: AnyKind, namespace: string | undefined): string {
  return namespace === undefined ? resourceOf(kind) : `${resourceOf(kind)} in ${namespace}`
}
