import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { buffer } from 'node:stream/consumers'
import { recordingLogger } from '@reconcilekit/core/testing'
import { expect, it, onTestFinished, vi } from 'vitest'
import { service } from '../../test/objects.ts'
import { ask, freePort, startBackend } from '../traffic.ts'
import { loopbackProvider } from './provider.ts'

// Records where the provider dials. Should its own check break, this one still keeps the test on its own backends.
const dialled = vi.hoisted(() => [])
vi.mock('node:net', async (original) => {
  const net = await original()
  const connect = (target, ...rest) => {
    if (typeof target === 'object') dialled.push(target.host)
    if (typeof target === 'object' && !/^127\.0\.0\.\d+$/.test(target.host)) throw new Error(`Dialled ${target.host}`)
    return net.connect(target, ...rest)
  }
  return { ...net, connect }
})

const nodeAt = (name, ...addresses) => ({
  name,
  addresses: addresses.map((address) => ({ type: 'InternalIP', address })),
})
const [a, b] = [nodeAt('a', '127.0.0.11'), nodeAt('b', '127.0.0.12')]
const callFor = (spec, uid = 'web') => ({ service: service(uid, spec, { uid }) })

async function setUp() {
  const logger = recordingLogger()
  const provider = loopbackProvider({ logger })
  const first = await startBackend('a', '127.0.0.11')
  const second = await startBackend('b', '127.0.0.12', first.port)
  onTestFinished(() => (first.close(), second.close(), provider.close()))
  const [port, nodePort] = [await freePort(), first.port]
  dialled.length = 0
  return { provider, logger, first, port, nodePort, call: callFor({ ports: [{ port, nodePort }] }) }
}

/** A balancer in front of one backend that runs `serve`. */
async function inFrontOf(serve) {
  const { provider, port } = await setUp()
  const server = createServer({ allowHalfOpen: true }, (socket) => serve(socket.on('error', () => {})))
  await once(server.listen(0, '127.0.0.11'), 'listening')
  onTestFinished(() => void server.close())
  const call = callFor({ ports: [{ port, nodePort: server.address().port }] })
  await provider.ensureLoadBalancer(call, [a])
  return { provider, call, server, client: connect(port, '127.0.0.1') }
}

it('takes the nodes in turn, follows an update, and stops listening once deleted', async () => {
  const { provider, call, port } = await setUp()
  const status = await provider.ensureLoadBalancer(call, [a, b])
  expect(status).toEqual({ ingress: [{ ip: '127.0.0.1', ipMode: 'Proxy' }] })
  expect(await provider.getLoadBalancer(call)).toEqual(status)
  expect(await ask(port, 4)).toEqual(['a', 'b', 'a', 'b'])

  await provider.updateLoadBalancer(call, [b])
  expect(await ask(port, 2)).toEqual(['b', 'b'])

  for (let i = 0; i < 2; i++) await provider.ensureLoadBalancerDeleted(call)
  expect(await provider.getLoadBalancer(call)).toBeUndefined()
  expect(await ask(port, 1)).toEqual(['ECONNREFUSED'])
})

it('passes over a node that is down, and resets the client when none is left', async () => {
  const { provider, call, port, first } = await setUp()
  await provider.ensureLoadBalancer(call, [a, b])
  first.close()
  expect(await ask(port, 2)).toEqual(['b', 'b'])
  await provider.updateLoadBalancer(call, [a])
  expect(await ask(port, 1)).toEqual(['ECONNRESET'])
})

it('reports a node that has no loopback address, and never dials it', async () => {
  const { provider, logger, call, port } = await setUp()
  const nodes = [nodeAt('far', '192.0.2.1'), nodeAt('named', 'localhost'), nodeAt('a', '192.0.2.2', '127.0.0.11')]
  await provider.ensureLoadBalancer(call, nodes)
  expect(await ask(port, 3)).toEqual(['a', 'a', 'a'])
  expect(dialled).toEqual(Array(3).fill('127.0.0.11'))
  expect(logger.problems).toMatchObject([{ level: 'warn', fields: { key: 'default/web', nodes: ['far', 'named'] } }])
})

it('never dials itself', async () => {
  const { provider, port } = await setUp()
  await provider.ensureLoadBalancer(callFor({ ports: [{ port, nodePort: port }] }), [nodeAt('self', '127.0.0.1')])
  expect(await ask(port, 1)).toEqual(['ECONNRESET'])
  expect(dialled).toEqual([])
})

it('fails on a port that is taken, and moves to the loadBalancerIP', async () => {
  const { provider, call, port, nodePort } = await setUp()
  const other = (spec) => callFor({ ports: [{ port, nodePort }], ...spec }, 'other')
  await provider.ensureLoadBalancer(call, [a])
  await expect(provider.ensureLoadBalancer(other(), [b])).rejects.toThrow(`address already in use 127.0.0.1:${port}`)

  for (const loadBalancerIP of ['127.0.0.21', '127.0.0.22'])
    await provider.ensureLoadBalancer(other({ loadBalancerIP }), [b])
  const answers = await Promise.all(['127.0.0.1', '127.0.0.21', '127.0.0.22'].map((host) => ask(port, 1, host)))
  expect(answers.flat()).toEqual(['a', 'ECONNREFUSED', 'b'])
})

it('carries a large answer that begins only when the client has finished sending', async () => {
  const { client } = await inFrontOf((socket) => {
    const chunks = []
    socket.on('data', (chunk) => chunks.push(chunk)).on('end', () => socket.end(Buffer.concat(chunks)))
  })
  const sent = randomBytes(4 << 20)
  expect((await buffer(client.end(sent))).equals(sent)).toBe(true)
})

it("passes on a backend's reset", async () => {
  const { client } = await inFrontOf((socket) => socket.once('data', () => socket.resetAndDestroy()))
  client.write('hello')
  await expect(buffer(client)).rejects.toThrow('ECONNRESET')
})

it('keeps a connection through an ensure, and ends it with the balancer', async () => {
  const { provider, call, server, client } = await inFrontOf((socket) => socket.pipe(socket))
  const echo = async (text) => (client.write(text), String(await once(client, 'data')))
  expect(await echo('before')).toBe('before')
  await provider.ensureLoadBalancer(call, [])
  expect(await echo('after')).toBe('after')

  await Promise.all([provider.ensureLoadBalancerDeleted(call), once(client, 'close'), once(server.close(), 'close')])
})
