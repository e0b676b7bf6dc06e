import type { ObjectRef } from './objects.ts'

/** What no store allows in a name, and a polled kind does: nothing at all, "%", "/" and characters that do not print. */
const needsEscape = /^$|[%/\p{Cc}\p{Cs}]/u
const allToEscape = new RegExp(needsEscape, 'gu')
const escapes = /^%$|%(2[5F]|[0189][\dA-F]|7F|D[89A-F][\dA-F]{2})/g

/** One event or call looks an object up in several maps, and a string that was just used is already hashed. */
const last: { namespace: string | undefined; name: string; key: string } = { namespace: '', name: '', key: '%' }

/**
 * `namespace/name`, or `name` for a cluster-scoped object. In a polled kind's name, "%", "/" and control characters
 * are percent-encoded, and the empty name is "%".
 */
export function keyOf(ref: ObjectRef): string {
  const { namespace, name } = ref
  if (name === last.name && namespace === last.namespace) return last.key
  const escaped = needsEscape.test(name) ? name.replace(allToEscape, escape) : name
  // V8 keeps the result of `+` in pieces, which makes every comparison slow. That of `join` is whole.
  return remember(ref, namespace ? [namespace, escaped].join('/') : escaped)
}

export function parseKey(key: string): ObjectRef {
  const slash = key.indexOf('/')
  const escaped = key.slice(slash + 1)
  if (slash === 0 || escaped === '' || escaped.includes('/')) {
    throw new TypeError(`Expected "namespace/name" or "name", got ${JSON.stringify(key)}`)
  }
  const isPlain = !needsEscape.test(escaped)
  const name = isPlain ? escaped : escaped.replace(escapes, unescape)
  const ref = slash < 0 ? { name } : { namespace: key.slice(0, slash), name }
  if (isPlain) remember(ref, key)
  return ref
}

function remember({ namespace, name }: ObjectRef, key: string): string {
  last.namespace = namespace
  last.name = name
  return (last.key = key)
}

function escape(character: string): string {
  return character ? `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}` : '%'
}

function unescape(_: string, code: string | undefined): string {
  return code ? String.fromCharCode(parseInt(code, 16)) : ''
}
