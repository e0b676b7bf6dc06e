import type { ObjectRef } from './objects.ts'

/** `namespace/name`, or `name` for a cluster-scoped object. */
export function keyOf({ namespace, name }: ObjectRef): string {
  return namespace ? `${namespace}/${name}` : name
}

export function parseKey(key: string): ObjectRef {
  const slash = key.indexOf('/')
  const name = key.slice(slash + 1)
  if (slash === 0 || name === '' || name.includes('/')) {
    throw new TypeError(`Expected "namespace/name" or "name", got ${JSON.stringify(key)}`)
  }
  return slash < 0 ? { name } : { namespace: key.slice(0, slash), name }
}
