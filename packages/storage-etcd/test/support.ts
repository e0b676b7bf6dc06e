import { randomUUID } from 'node:crypto'
import { defineKind, silentLogger } from '@reconcilekit/core'
import { informer } from '@reconcilekit/informer'
import { startEtcd, startRelay } from '@reconcilekit/test-servers'
import { afterAll, beforeAll, onTestFinished, vi } from 'vitest'
import { etcdLeases, etcdStorage } from '../src/index.ts'

export const Note = defineKind({ apiVersion: 'test.example.com/v1', kind: 'Note', plural: 'notes' })

export const ref = (name, namespace = 'default') => ({ namespace, name })
export const note = (name, spec = {}, namespace = 'default') => ({ metadata: ref(name, namespace), spec })
export const newPrefix = () => `/${randomUUID()}/`
export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 20 })
export const failureOf = (promise) =>
  promise.then(
    () => Promise.reject(new Error('The call succeeded')),
    (error) => error,
  )

/** A cluster for all the tests of a file or group. Its fields are there once they run. */
export function sharedEtcd(options) {
  const etcd = {}
  beforeAll(async () => void Object.assign(etcd, await startEtcd(options)))
  afterAll(() => etcd.stop?.())
  return etcd
}

export async function ownEtcd(options) {
  const etcd = await startEtcd(options)
  onTestFinished(() => etcd.stop())
  return etcd
}

export async function relayTo(url) {
  const relay = await startRelay(url)
  onTestFinished(() => relay.stop())
  return relay
}

/** It compacts only when asked, so a test sees no request but its own. */
export function openStorage({ endpoints, tls, auth }, options) {
  const storage = etcdStorage({ endpoints, tls, auth, logger: silentLogger, historyMs: Infinity, ...options })
  onTestFinished(() => storage.close())
  return storage
}

export function openLeases({ endpoints, tls, auth }, options) {
  const leases = etcdLeases({ endpoints, tls, auth, group: 'web', ...options })
  onTestFinished(() => leases.close())
  return leases
}

/** Reads one watch in the background, once it is open. `ended` gives its error. */
export async function record(storage, options) {
  const stop = new AbortController()
  const events = []
  const opened = Promise.withResolvers()
  const after = options?.after ?? (await storage.list(Note)).revision
  const read = async () => {
    for await (const event of storage.watch(Note, { ...options, after, signal: stop.signal })) {
      events.push(event)
      opened.resolve()
    }
  }
  const ended = read()
    .catch((error) => error)
    .finally(opened.resolve)
  onTestFinished(() => stop.abort())
  await opened.promise
  const changes = () => events.flatMap(({ type, object }) => (object ? [`${type} ${object.metadata.name}`] : []))
  return { events, changes, ended, stop: () => stop.abort() }
}

/** Every key under a prefix, with its value and revision. */
export async function dump(etcd, prefix) {
  const range = { key: btoa(prefix), range_end: btoa(`${prefix.slice(0, -1)}0`) }
  const { kvs = [] } = await etcd.request('/v3/kv/range', range)
  const text = (bytes = '') => Buffer.from(bytes, 'base64').toString()
  return kvs.map((kv) => ({ key: text(kv.key).slice(prefix.length), value: text(kv.value), revision: kv.mod_revision }))
}

export function putRaw(etcd, key, value) {
  return etcd.request('/v3/kv/put', { key: btoa(key), value: Buffer.from(value).toString('base64') })
}

export async function runInformer(storage) {
  const stop = new AbortController()
  const notes = informer(Note, { storage, logger: silentLogger })
  const running = notes.run(stop.signal)
  onTestFinished(() => (stop.abort(), running))
  await notes.synced()
  return notes
}
