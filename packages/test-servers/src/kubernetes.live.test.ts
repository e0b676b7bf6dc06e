import { once } from 'node:events'
import http2 from 'node:http2'
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { isRunning } from '../test/processes.ts'
import { startKubernetes, startRelay } from './index.ts'
import { jsonRequest } from './json-request.ts'

const patiently = { timeout: 60_000 }
const maps = '/api/v1/namespaces/default/configmaps'
let cluster
beforeAll(async () => void (cluster = await startKubernetes()))
afterAll(() => cluster.stop())

const create = (name, data) => cluster.request('POST', maps, { metadata: { name }, data })
const call = (url, method, token, body) =>
  jsonRequest(url, { method, ca: cluster.ca, agent: false, headers: { authorization: `Bearer ${token}` } }, body)

it('serves a custom kind as soon as it is installed', async () => {
  await cluster.createNamespace('shop')
  await cluster.installCrd({ apiVersion: 'shop.example.com/v1', kind: 'Order', plural: 'orders' })
  const order = { apiVersion: 'shop.example.com/v1', kind: 'Order', metadata: { name: 'tea' }, spec: { count: 6 } }
  expect(await cluster.request('POST', '/apis/shop.example.com/v1/namespaces/shop/orders', order)).toMatchObject(order)
})

it('gives accounts and users no rights until they are granted', async () => {
  const account = await cluster.serviceAccount('default', 'robot')
  const { username, cert, key } = await cluster.user('ann')
  for (const [name, list] of [
    [account.username, () => call(cluster.url + maps, 'GET', account.token)],
    [username, () => jsonRequest(cluster.url + maps, { ca: cluster.ca, cert, key })],
  ]) {
    await expect(list()).rejects.toMatchObject({ status: 403 })
    await cluster.grant(name, [{ apiGroups: [''], resources: ['configmaps'], verbs: ['list'] }])
    expect(await list()).toMatchObject({ kind: 'ConfigMapList' })
  }
})

it('runs the controller manager under a chosen Lease', async () => {
  const leaderElection = { namespace: 'default', name: 'manager' }
  const manager = await cluster.startControllerManager({ controllers: ['serviceaccount-controller'], leaderElection })
  await expect
    .poll(() => cluster.request('GET', '/api/v1/namespaces/default/serviceaccounts/default'), patiently)
    .toBeTruthy()
  const lease = await cluster.request('GET', '/apis/coordination.k8s.io/v1/namespaces/default/leases/manager')
  expect(lease.spec.holderIdentity).toBeTruthy()
  await manager.stop()
  expect(isRunning(manager.pid)).toBe(false)
  await (await cluster.startControllerManager({ controllers: ['endpoints-controller'] })).kill()
})

it('expires watches and continue tokens by compacting', async () => {
  await create('a')
  await create('b')
  const { metadata } = await cluster.request('GET', `${maps}?limit=1`)
  await cluster.compact()
  await expect(cluster.request('GET', `${maps}?limit=1&continue=${metadata.continue}`)).rejects.toMatchObject({
    status: 410,
  })
  const watch = () =>
    cluster.request('GET', `${maps}?watch=true&timeoutSeconds=1&resourceVersion=${metadata.resourceVersion}`)
  await expect.poll(watch, patiently).toMatchObject({ type: 'ERROR', object: { code: 410 } })
})

it('goes back to a snapshot', async () => {
  await create('kept')
  const snapshot = await cluster.snapshot()
  await create('lost')
  await cluster.restore(snapshot)
  await cluster.request('GET', `${maps}/kept`)
  await expect(cluster.request('GET', `${maps}/lost`)).rejects.toMatchObject({ status: 404 })
})

describe('the relay', () => {
  async function start() {
    const relay = await startRelay(cluster)
    onTestFinished(() => relay.stop())
    return relay
  }

  async function watch(relay) {
    const { metadata } = await cluster.request('GET', `${maps}?resourceVersion=0`)
    const session = http2.connect(relay.url, { ca: cluster.ca }).on('error', () => {})
    const path = `${maps}?watch=true&resourceVersion=${metadata.resourceVersion}`
    const stream = session.request({ ':path': path, authorization: `Bearer ${cluster.token}` })
    const chunks = []
    stream.on('data', (chunk) => chunks.push(chunk)).on('error', () => {})
    await once(stream, 'response')
    return { stream, received: () => Buffer.concat(chunks) }
  }

  it('answers in place of the server as often as told, and logs every request', async () => {
    const relay = await start()
    const rule = relay.answer({ write: true, path: 'configmaps' }, { status: 429, times: 1 })
    const write = () => call(relay.url + maps, 'POST', cluster.token, { metadata: { name: 'throttled' } })
    await expect(write()).rejects.toMatchObject({ status: 429 })
    await write()
    expect(relay.requests.map(({ method, status }) => `${method} ${status}`)).toEqual(['POST 429', 'POST 201'])
    expect(rule.hits).toBe(1)
  })

  it('drops the response to a write that was carried out', async () => {
    const relay = await start()
    relay.dropResponse({ method: 'POST' })
    await expect(call(relay.url + maps, 'POST', cluster.token, { metadata: { name: 'dropped' } })).rejects.toThrow(
      'hang up',
    )
    expect(await cluster.request('GET', `${maps}/dropped`)).toMatchObject({ kind: 'ConfigMap' })
  })

  it('holds an open watch back until released', async () => {
    const relay = await start()
    const { received } = await watch(relay)
    const hold = relay.hold({ watch: true })
    await create('held')
    await expect.poll(() => hold.hits, patiently).toBe(1)
    expect(String(received())).not.toContain('held')
    hold.remove()
    await expect.poll(() => String(received()), patiently).toContain('held')
  })

  it('cuts an open watch in the middle of a character', async () => {
    const relay = await start()
    const { stream, received } = await watch(relay)
    const half = Buffer.from('☕').subarray(0, 2)
    relay.cut({ watch: true }, { after: half })
    await Promise.all([once(stream, 'error'), create('cut', { drink: '☕' })])
    expect(received().subarray(-2)).toEqual(half)
  })
})
