import { defineKind } from '@reconcilekit/core'
import { fakeClock, recordingLogger } from '@reconcilekit/core/testing'
import { backendStorage, memoryBackend } from '../src/index.ts'

export const Order = defineKind({ apiVersion: 'shop.example.com/v1', kind: 'Order', plural: 'orders' })

export const ref = (name = 'tea') => ({ namespace: 'default', name })

export const order = (name = 'tea', spec = {}, metadata = {}) => ({ metadata: { ...ref(name), ...metadata }, spec })

export const storedKey = (name = 'tea') => `objects/orders.shop.example.com/default/${name}`

/** A storage whose backend is within the test's reach. */
export function openStorage(options = {}, backend = memoryBackend()) {
  const [clock, logger] = [fakeClock(), recordingLogger()]
  const storage = backendStorage(backend, { clock, logger, historyMs: Infinity, ...options })
  async function putRaw(key, value) {
    const conditions = [{ key, revision: (await backend.read(key, {}))?.revision }]
    return backend.commit({ key, value, conditions }, {})
  }
  return { storage, backend, clock, logger, putRaw }
}

/** A memory backend with some methods replaced. `replace` is given the real ones. */
export function alteredBackend(replace) {
  const inner = memoryBackend()
  const methods = ['read', 'range', 'commit', 'follow', 'compact', 'close'].map((name) => [
    name,
    inner[name].bind(inner),
  ])
  return { ...Object.fromEntries(methods), ...replace(inner) }
}

/** The object events that have happened since `after`. */
export async function eventsSince(storage, after) {
  const { revision } = await storage.list(Order)
  const events = []
  for await (const event of storage.watch(Order, { after })) {
    if (event.type !== 'bookmark') events.push(event)
    if (event.revision === revision) break
  }
  return events
}
