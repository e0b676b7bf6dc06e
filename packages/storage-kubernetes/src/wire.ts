import { type AnyKind, type CollectionOptions, parseJson, type StoredObject, stringifyJson } from '@reconcilekit/core'
import { isRecord, trim } from '@reconcilekit/core/adapter'
import { withDefaults, withoutManagedFields } from '@reconcilekit/core/internal'

/** That key, and a list that holds no other list. Strings are matched whole, so brackets inside them do not count. */
const managedFields = /"managedFields":\[[^"[\]]*(?:"[^"\\]*(?:\\.[^"\\]*)*"[^"[\]]*)*\]/g

/**
 * Parses a list or a watch event, skipping the `managedFields` that are to be dropped anyway, which saves a third of
 * the time. If anything but the objects' own was skipped, it parses the text whole.
 */
export function parseSkippingManagedFields(text: string): unknown {
  let skipped = 0
  let shorter = ''
  let end = (managedFields.lastIndex = 0)
  for (let found; (found = managedFields.exec(text)); end = managedFields.lastIndex, skipped++) {
    shorter += `${text.slice(end, found.index)}"managedFields":0`
  }
  const value = parseJson(shorter + text.slice(end))
  if (skipped === 0 || !isRecord(value)) return value
  for (const object of Array.isArray(value.items) ? value.items : [value.object]) {
    if (isRecord(object) && isRecord(object.metadata) && object.metadata.managedFields === 0) skipped--
  }
  return skipped === 0 ? value : parseJson(text)
}

/** The server reads an apply as YAML, in which these characters are refused, or folded away as line breaks. */
const unsafeInYaml = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g

export function encodeBody(body: object, contentType?: string): string | Buffer {
  if (body instanceof Uint8Array) return Buffer.from(body)
  const text = stringifyJson(body)
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
  return contentType?.includes('yaml') ? text.replace(unsafeInYaml, escape) : text
}

export function hasMetadata(value: unknown): value is StoredObject {
  return isRecord(value) && isRecord(value.metadata)
}

/** Gives an object, fresh from the wire, the one form that lists, watches and writes all return. */
export function normalize(
  kind: AnyKind,
  wire: StoredObject,
  { keepManagedFields, metadataOnly }: CollectionOptions = {},
): StoredObject {
  const metadata = keepManagedFields ? wire.metadata : withoutManagedFields(wire.metadata)
  if (metadataOnly) return trim({ apiVersion: kind.apiVersion, kind: kind.kind, metadata }, {})
  const object: { -readonly [Field in keyof StoredObject]: StoredObject[Field] } = wire
  object.kind = kind.kind
  object.apiVersion = kind.apiVersion
  object.metadata = metadata
  // The CRD may be older than the schema, and cannot hold the defaults of a union's branches.
  return withDefaults(kind, object)
}
