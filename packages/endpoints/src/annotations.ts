import type { Mutable, ObjectMeta } from '@reconcilekit/core'
import { parseTimestamp } from '@reconcilekit/core/internal'
import { annotationKeys } from './well-known.ts'

/** Metadata that belongs to the caller, though what it refers to may not. */
export type OwnMeta = { -readonly [Field in keyof ObjectMeta]: ObjectMeta[Field] }

/** Sets one annotation, or removes it when `value` is undefined. The annotations that are left are a copy. */
export function setAnnotation(metadata: OwnMeta, key: string, value: string | undefined): void {
  const given = metadata.annotations
  if (value !== undefined) {
    const annotations: Mutable<ObjectMeta['annotations']> = { ...given }
    annotations[key] = value
    metadata.annotations = annotations
  } else if ('annotations' in metadata) {
    const { [key]: _, ...others } = given ?? {}
    if (Object.keys(others).length > 0) metadata.annotations = others
    else delete metadata.annotations
  }
}

/**
 * A copy of `metadata` with the trigger time annotation set, or removed when there is no new time. Use it on every
 * write: a time that is left over from an earlier change inflates the latency that consumers measure.
 */
export function withTriggerTime(metadata: ObjectMeta, triggerTime: string | undefined): ObjectMeta {
  const copy = { ...metadata }
  setTriggerTime(copy, triggerTime)
  return copy
}

export function setTriggerTime(metadata: OwnMeta, triggerTime: string | undefined): void {
  const time = canonicalTime(triggerTime)
  if (triggerTime !== undefined && time === undefined) {
    throw new TypeError(`triggerTime must look like "2026-02-02T00:00:00Z", got ${JSON.stringify(triggerTime)}`)
  }
  setAnnotation(metadata, annotationKeys.triggerTime, time)
}

/** How Kubernetes writes a time, on a day that its month has in every year. */
const wholeSeconds =
  /^\d{4}-((0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)T([01]\d|2[0-3]):[0-5]\d:[0-5]\dZ$/

/** In UTC, without trailing zeros in the fraction. Undefined unless `text` is RFC 3339. */
export function canonicalTime(text: unknown): string | undefined {
  if (typeof text === 'string' && wholeSeconds.test(text)) return text
  const timeMs = parseTimestamp(text)
  return timeMs === undefined ? undefined : new Date(timeMs).toISOString().replace(/\.?0*Z$/, 'Z')
}

/** Orders two results of `canonicalTime`. */
export function isEarlier(a: string, b: string): boolean {
  // The Z would sort after the dot of a fraction.
  return a.length === b.length ? a < b : a.slice(0, -1) < b.slice(0, -1)
}
