import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { NotFoundError, UnavailableError } from '@reconcilekit/core'
import { expect, it, onTestFinished } from 'vitest'
import { dump, eventually, failureOf, newPrefix, openLeases, relayTo, sharedEtcd } from '../test/support.ts'

const etcd = sharedEtcd()
const long = { ttlMs: 600_000 }

const leaseObjects = async () => (await etcd.request('/v3/lease/leases')).leases?.length ?? 0

/** Keeps back the next request to a path, as a slow network would, even after its sender has gone. */
async function startDelayer() {
  const { port } = new URL(etcd.endpoints[0])
  const sockets = []
  let trap
  const server = createServer((client) => {
    const upstream = connect(port, '127.0.0.1')
    for (const socket of [client, upstream]) sockets.push(socket.on('error', () => {}))
    upstream.on('data', (chunk) => client.write(chunk))
    client.on('data', (chunk) => {
      if (!trap || !chunk.includes(trap.path)) return void upstream.write(chunk)
      trap.resolve(() => (upstream.write(chunk), once(upstream, 'data')))
      trap = undefined
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy()
    server.close()
  })
  /** Gives a function that delivers the request. */
  const holdBack = (path) => new Promise((resolve) => (trap = { path, resolve }))
  return { endpoints: [`127.0.0.1:${server.address().port}`], holdBack }
}

it('holds one lease object per member, across restarts and changes of TTL, and none after removal', async () => {
  const prefix = newPrefix()
  const before = await leaseObjects()
  const renew = (ttlMs) => openLeases(etcd, { prefix }).renew('a', { ttlMs })
  await Promise.all([renew(600_000), renew(600_000), renew(600_000)])
  for (const ttlMs of [600_000, 500_000, 600_000]) await renew(ttlMs)
  expect(await leaseObjects()).toBe(before + 1)

  const stored = await dump(etcd, prefix)
  await renew(599_001)
  expect(await dump(etcd, prefix)).toEqual(stored)
  await openLeases(etcd, { prefix }).remove('a')
  expect(await leaseObjects()).toBe(before)
})

it.each([
  ['the put of a join', '/v3/kv/txn', undefined],
  ['the put of a new TTL', '/v3/kv/txn', 500_000],
  ['a keep-alive', '/v3/lease/keepalive', long.ttlMs],
])('stays removed when %s arrives afterwards', async (_, path, earlierTtlMs) => {
  const delayer = await startDelayer()
  const leases = openLeases(delayer, { prefix: newPrefix() })
  await leases.renew('other', long)
  const before = await leaseObjects()
  if (earlierTtlMs) await leases.renew('a', { ttlMs: earlierTtlMs })

  const giveUp = new AbortController()
  const held = delayer.holdBack(path)
  const renewal = failureOf(leases.renew('a', { ...long, signal: giveUp.signal }))
  const deliver = await held
  giveUp.abort()
  await renewal
  const refusal = await leases.remove('a').catch((error) => error.name)
  expect(refusal).toBe(earlierTtlMs ? undefined : 'NotFoundError')
  await deliver()
  expect(await leases.list()).toEqual(['other'])
  expect(await leaseObjects()).toBe(before)
})

it('fails a renewal that another process overtook with a removal', async () => {
  const [delayer, prefix] = [await startDelayer(), newPrefix()]
  const leases = openLeases(delayer, { prefix })
  await leases.renew('a', long)
  const held = delayer.holdBack('/v3/lease/keepalive')
  const renewal = failureOf(leases.renew('a', long))
  const deliver = await held
  await openLeases(etcd, { prefix }).remove('a')
  await deliver()
  expect((await renewal).name).toBe('ConflictError')
  expect(await leases.list()).toEqual([])
})

it('removes after a renewal that was called first', async () => {
  const leases = openLeases(etcd, { prefix: newPrefix() })
  await Promise.all([leases.renew('a', long), leases.remove('a')])
  await expect(leases.remove('a')).rejects.toThrow(NotFoundError)
})

it('removes a key that an operator put, and spares the lease that it shares', async () => {
  const prefix = newPrefix()
  const { ID: lease } = await etcd.request('/v3/lease/grant', { TTL: 600 })
  for (const name of ['a', 'b']) await etcd.request('/v3/kv/put', { key: btoa(`${prefix}leases/web/${name}`), lease })
  const leases = openLeases(etcd, { prefix })
  await leases.remove('a')
  expect(await leases.list()).toEqual(['b'])
})

it('signals a change that a dead watch connection missed, and then fails', async () => {
  const prefix = newPrefix()
  const relay = await relayTo(etcd.endpoints[0])
  const leases = openLeases({ endpoints: [relay.url] }, { prefix, timeoutMs: 3000 })
  let signals = 0
  const watching = failureOf(leases.watch(() => signals++, new AbortController().signal))
  await eventually(() => expect(signals).toBe(1))
  relay.silence('existing')
  await failureOf(leases.list({ signal: AbortSignal.timeout(50) }))
  await openLeases(etcd, { prefix }).renew('a', long)
  expect(await watching).toBeInstanceOf(UnavailableError)
  expect(signals).toBeGreaterThan(1)
})
