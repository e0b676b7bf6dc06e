import type { Frozen, Mutable } from './objects.ts'

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** Node has these since version 21, and TypeScript's library does not yet. */
const json = JSON as unknown as {
  parse(text: string, reviver: (key: string, value: unknown, context: { source?: string }) => unknown): unknown
  rawJSON(text: string): unknown
}

/** The start of every integer that a `number` would round. It may match inside a string, which only costs time. */
const longInteger = /(?:^|[:,[\s])-?\d{16}/
/** Tried first, because V8 can skip through a text in search of it. */
const manyDigits = /\d\d\d\d\d\d\d\d\d\d\d\d\d\d\d\d/

/**
 * Like `JSON.parse`, but an integer beyond 2^53 becomes a `bigint`. Gives undefined for text that is not JSON: the
 * parser's own error would quote the text, which may be a secret.
 */
export function parseJson(text: string): unknown {
  try {
    return manyDigits.test(text) && longInteger.test(text) ? json.parse(text, reviveInteger) : JSON.parse(text)
  } catch {
    return undefined
  }
}

function reviveInteger(_key: string, value: unknown, { source }: { source?: string }): unknown {
  return typeof value === 'number' && !Number.isSafeInteger(value) && /^-?\d+$/.test(source!)
    ? narrowInteger(BigInt(source!))
    : value
}

/** A `number` up to 2^53, which is the last integer before one is skipped, and a `bigint` beyond. */
export function narrowInteger(integer: bigint): number | bigint {
  return integer > 2n ** 53n || integer < -(2n ** 53n) ? integer : Number(integer)
}

/** Like `JSON.stringify`, but a `bigint` is written as a number, digit for digit. */
export function stringifyJson(value: unknown, indent?: number): string {
  // Some programs give BigInt a toJSON, which would silently turn the number into a string.
  if ('toJSON' in BigInt.prototype) return JSON.stringify(value, writeInteger, indent)
  try {
    // A replacer makes it several times slower, and few objects need one.
    return JSON.stringify(value, undefined, indent)
  } catch {
    return JSON.stringify(value, writeInteger, indent)
  }
}

function writeInteger(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const original = this[key]
  return typeof original === 'bigint' ? json.rawJSON(String(original)) : value
}

/** Gives what `parseJson(stringifyJson(value))` would, several times faster. */
export function copyJson<T>(value: T): T {
  if (typeof value === 'string' || typeof value === 'boolean' || value === null) return value
  // Adding zero turns -0 into 0.
  if (typeof value === 'number' && Math.abs(value) < 2 ** 53) return (value + 0) as T
  const prototype: unknown = typeof value === 'object' && Object.getPrototypeOf(value)
  if (prototype === Array.prototype) return (value as unknown[]).map(copyJson) as T
  if (prototype !== Object.prototype) return parseJson(stringifyJson(value)) as T
  const fields = value as Record<string, unknown>
  const copy: Record<string, unknown> = {}
  for (const key in fields) {
    // Assigning to this key would set the copy's prototype.
    if (key === '__proto__') return parseJson(stringifyJson(value)) as T
    if (fields[key] !== undefined) copy[key] = copyJson(fields[key])
  }
  return copy as T
}

/**
 * A deep copy of an object, or of a part of one, that you may change. Unlike `structuredClone`, it separates equal
 * parts that a cache holds only once, so that changing one container's resources leaves the next one's alone.
 */
export function mutableCopy<T>(value: T): Mutable<T> {
  return (value === undefined ? value : copyJson(value)) as Mutable<T>
}

/**
 * Compares two JSON values. Key order does not count, an `undefined` field equals an absent one, and a `bigint` equals
 * the `number` that is written with the same digits.
 */
export function jsonEqual(a: unknown, b: unknown): boolean {
  if (a === b) return true
  if (typeof a !== 'object' || typeof b !== 'object') {
    const areNumbers = typeof a === 'bigint' ? typeof b === 'number' : typeof a === 'number' && typeof b === 'bigint'
    // NaN is not JSON, but a value that is computed from JSON can hold it.
    return areNumbers ? String(a) === String(b) : Object.is(a, b)
  }
  if (Array.isArray(a)) return Array.isArray(b) && itemsEqual(a, b)
  return isRecord(a) && isRecord(b) && fieldsEqual(a, b)
}

function itemsEqual(a: readonly unknown[], b: readonly unknown[]): boolean {
  if (a.length !== b.length) return false
  for (let i = 0; i < a.length; i++) if (!jsonEqual(a[i], b[i])) return false
  return true
}

function fieldsEqual(a: Record<string, unknown>, b: Record<string, unknown>): boolean {
  let unmatched = 0
  for (const key in a) {
    const value = a[key]
    if (value === undefined) continue
    if (!jsonEqual(value, fieldToCompare(b, key))) return false
    unmatched++
  }
  for (const key in b) if (b[key] !== undefined) unmatched--
  return unmatched === 0
}

/** A faster `ownValue` for comparisons: all else that an object inherits is a function, which equals no JSON. */
export function fieldToCompare(record: Record<string, unknown>, key: string): unknown {
  return key === '__proto__' ? ownValue(record, key) : record[key]
}

/** Reads a field whose name is data, and so may be `constructor` or the like. */
export function ownValue<V>(record: Readonly<Record<string, V>> | null | undefined, key: string): V | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined
}

/** Freezes a JSON value in place. A part that is already frozen is taken to be frozen throughout. */
export function deepFreeze<T>(value: T): Frozen<T> {
  if (typeof value === 'object' && value !== null && !Object.isFrozen(value)) {
    Object.freeze(value)
    if (Array.isArray(value)) for (let i = 0; i < value.length; i++) deepFreeze(value[i])
    else for (const key in value) deepFreeze(value[key])
  }
  return value as Frozen<T>
}
