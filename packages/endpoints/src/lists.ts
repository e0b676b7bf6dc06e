// A store without Kubernetes' validation can hold any JSON where a list belongs.
import { isRecord } from '@reconcilekit/core/adapter'

/** Whether `value` is a list of objects, or stands for an empty one. */
export function isObjectList(value: unknown): boolean {
  if (!Array.isArray(value)) return value == null
  // `every` is several times slower on a frozen list.
  for (let i = 0; i < value.length; i++) if (!isRecord(value[i])) return false
  return true
}

/** The objects in a list that may be absent or malformed. */
export function objectsIn<T extends object>(list: readonly T[] | null | undefined): readonly T[] {
  if (!Array.isArray(list)) return []
  return isObjectList(list) ? (list as T[]) : (list as T[]).filter((item) => isRecord(item))
}

/** Orders by code unit, which is the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0
}
