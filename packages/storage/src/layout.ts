// Where things live in a backend. Stores outlive releases, so these keys never change.
import { type AnyKind, type ObjectRef, resourceOf } from '@reconcilekit/core'

/** Its revision is where the next compaction will cut, and its value the time at which it was put. */
export const checkpointKey = 'compaction/checkpoint'

export function collectionPrefix(kind: AnyKind, namespace: string | undefined): string {
  return `objects/${resourceOf(kind)}/${namespace === undefined ? '' : `${namespace}/`}`
}

export function objectKey(kind: AnyKind, { namespace, name }: ObjectRef): string {
  // No stored name has such characters, but one that is looked up can, and backends are promised ASCII.
  return collectionPrefix(kind, namespace) + name.replace(/[^!-~]/g, '?')
}

/** The object that a key under `objects/` stands for. */
export function refAt(key: string): ObjectRef {
  const [, , first = '', second] = key.split('/')
  return second === undefined ? { name: first } : { namespace: first, name: second }
}
