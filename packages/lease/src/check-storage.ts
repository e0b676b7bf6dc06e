import type { Storage } from '@reconcilekit/core'

/** The loops here outlive every failure, so without this they would retry a mistake for ever. */
export function checkStorage(storage: Pick<Storage, 'get'>): void {
  if (typeof storage?.get === 'function') return
  throw new TypeError(`storage must be a Storage${storage instanceof Promise ? ', not a promise: await it' : ''}`)
}
