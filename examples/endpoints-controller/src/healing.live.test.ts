import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { controller, mapChanges, view } from '@reconcilekit/controller'
import { aborted, defineKind } from '@reconcilekit/core'
import { Endpoints, Pod, Service } from '@reconcilekit/endpoints'
import { informer } from '@reconcilekit/informer'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { createPod, eventually, openShop, sharedCluster } from '../test/cluster.ts'
import { healingShop, withFault } from '../test/healing.ts'
import { pod, podStatus, service } from '../test/objects.ts'
import { program } from '../test/program.ts'
import { endpointsControllers } from './controllers.ts'

const shared = sharedCluster()
const podWatch = { watch: true, path: '/pods' }
/** Long enough for several retries, which would show a flood of requests or log lines. */
const outage = () => setTimeout(8000)
const idle = () => {}

vi.setConfig({ maxConcurrency: 20 })

it('exits 0 on SIGTERM while its link is silent', async () => {
  const { relay, shows } = await openShop(shared, onTestFinished)
  const { stop } = program(['--store', 'kubernetes:'], { kubeconfig: relay.kubeconfig })
  await shows('1 2')
  relay.silence()
  const stoppedAt = performance.now()
  expect((await stop()).code).toBe(0)
  expect(performance.now() - stoppedAt).toBeLessThan(30_000)
})

describe.concurrent('heals from', () => {
  it('a link that stays open and carries nothing', async (test) => {
    const { expectHealed, ...shop } = await healingShop(shared, test)
    await shop.start()
    shop.relay.silence()
    await shop.setReady(2, false)
    await shop.complains(/pods in \S+ is stale/)
    await outage()
    shop.relay.resume()
    await expectHealed('1 !2')
    test.expect(shop.logged(/pods/).length).toBeGreaterThan(0)
  })

  it('a link that dies for good under a write', async (test) => {
    const { expectHealed, ...shop } = await healingShop(shared, test)
    let fault
    await shop.start({ controllers: withFault(() => void fault?.()) })
    await new Promise((resolve) => {
      fault = () => resolve(shop.relay.silence('existing'), (fault = undefined))
      void shop.setReady(2, false)
    })
    await Promise.all([shop.complainsOnFailure(/failing on .*Cannot update/), expectHealed('1 !2')])
  })

  it('a write that is committed, but never answered', async (test) => {
    const { expectHealed, ...shop } = await healingShop(shared, test)
    await shop.start()
    const lost = shop.relay.dropResponse({ write: true, path: '/endpoint' }, { times: 2 })
    await shop.setReady(2, false)
    await eventually(() => test.expect(lost.hits).toBe(2))
    await shop.setReady(2, true)
    await shop.addPod(3)
    await expectHealed('1 2 3')
  })

  it.for([
    ['mid-event', '"annotat', false],
    ['mid-character', Buffer.from('é').subarray(0, 1), false],
    ['mid-character, as if in order', Buffer.from('é').subarray(0, 1), true],
  ])('a link cut %s', async ([, after, cleanly], test) => {
    const { expectHealed, ...shop } = await healingShop(shared, test)
    await shop.start()
    const cut = shop.relay.cut(podWatch, { after, cleanly, times: 3 })
    await shop.annotatePod(2, { note: 'café' })
    await shop.setReady(2, false)
    // The list that follows an outage can step over the event, so there must be more to cut.
    await eventually(async () => {
      if (cut.hits < 3) await shop.annotatePod(2, { note: `café ${performance.now()}` })
      test.expect(cut.hits).toBe(3)
    })
    await expectHealed('1 !2')
  })

  it('an expired continue token', async (test) => {
    const { expectHealed, ...shop } = await healingShop(shared, test)
    // One more than a page holds.
    for (let n = 0; n < 500; n += 50) {
      const names = Array.from({ length: 50 }, (_, i) => n + i)
      await Promise.all(names.map((i) => shared.storage.create(Pod, pod(shop.namespace, i, 'filler'))))
    }
    const expiry = shop.relay.answer(({ query }) => 'continue' in query, { status: 410, times: 2 })
    await shop.start({ settled: false })
    await eventually(() => test.expect(expiry.hits).toBe(2))
    await expectHealed('1 2')
  })

  it('429 with Retry-After, which it honours', async (test) => {
    const { expectHealed, ...shop } = await healingShop(shared, test)
    await shop.start()
    const askedAt = []
    const throttle = shop.relay.answer(
      ({ path }) => (path.endsWith('/pods') && askedAt.push(performance.now()), true),
      { status: 429, headers: { 'retry-after': '4' } },
    )
    shop.relay.cutConnections()
    await shop.setReady(2, false)
    await shop.complains(/pods in \S+ is stale.*429/)
    await outage()
    throttle.remove()
    await expectHealed('1 !2')
    test.expect(askedAt.at(-1) - askedAt.at(-2)).toBeGreaterThan(3900)
    test.expect(shop.logged(/pods.*429/)).toHaveLength(1)
  })

  it('bursts of 5xx', async (test) => {
    const { expectHealed, ...shop } = await healingShop(shared, test)
    await shop.start()
    const writes = shop.relay.answer({ write: true }, { status: 500 })
    await shop.setReady(2, false)
    await shop.complains(/failing on .*500/)
    await outage()
    const everything = shop.relay.answer({}, { status: 503 })
    shop.relay.cutConnections()
    await shop.addPod(3)
    await shop.complains(/pods in \S+ is stale.*503/)
    await outage()
    for (const rule of [writes, everything]) rule.remove()
    await expectHealed('1 !2 3')
    test.expect(shop.logged(/pods.*503/)).toHaveLength(1)
  })

  it('401 after a token rotates', async (test) => {
    const { expectHealed, ...shop } = await healingShop(shared, test)
    const account = () => shared.cluster.serviceAccount(shop.namespace, 'rotating')
    const { username, token } = await account()
    await shared.cluster.grant(username, [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }])
    const tokenFile = join(process.env.HOME, 'token')
    writeFileSync(tokenFile, token)
    await shop.start({ kubeconfig: shop.relay.kubeconfigFor({ tokenFile }) })

    shop.relay.answer(({ headers }) => headers.authorization === `Bearer ${token}`, { status: 401 })
    await shop.setReady(2, false)
    await shop.complains(/401/)
    await outage()
    writeFileSync(tokenFile, (await account()).token)
    await expectHealed('1 !2')
    test
      .expect(
        shop
          .logged(/401/)
          .map(({ fields }) => fields.err.stack)
          .join(),
      )
      .not.toContain(token)
  })

  it('403 that is later granted', async (test) => {
    const { expectHealed, ...shop } = await healingShop(shared, test)
    const { username, token } = await shared.cluster.serviceAccount(shop.namespace, 'powerless')
    await shop.start({ kubeconfig: shop.relay.kubeconfigFor({ token }), settled: false })
    await shop.complains(/pods in \S+ has not synced.*403/)
    // Until the backoff is at its longest.
    await setTimeout(20_000)
    await shared.cluster.grant(username, [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }])
    await expectHealed('1 2')
    test.expect(shop.logged(/pods.*403/)).toHaveLength(1)
  })

  it('a CRD that is installed after the start', async (test) => {
    const { expectHealed, ...shop } = await healingShop(shared, test)
    const Order = defineKind({ apiVersion: 'shop.example.com/v1', kind: 'Order', plural: 'orders' })
    const seen = []
    const orders = controller({
      name: 'orders',
      for: Order,
      reconcile: ({ metadata }) => void seen.push(metadata.name),
    })
    await shop.start({ controllers: [...endpointsControllers(), orders], settled: false })
    await shop.complains(/orders.*CRD installed/)
    await shop.shows('1 2')
    await outage()
    await shared.cluster.installCrd(Order)
    await shared.storage.create(Order, { metadata: { namespace: shop.namespace, name: 'tea' } })
    await expectHealed('1 2', () => eventually(() => test.expect(seen).toContain('tea')))
    test.expect(shop.logged(/CRD installed/)).toHaveLength(1)
  })

  it.for([
    ['throws', () => JSON.parse('null').broken, /broken/],
    ['rejects', () => Promise.reject(new Error('Broken')), /Broken/],
    ['hangs until its timeout', (ctx) => aborted(ctx.signal), /took longer/],
    ['hangs past its timeout', (_, mended) => mended, /stuck on/],
  ])('a reconciler that %s, which holds up no other Service', async ([, misbehave, cause], test) => {
    const { expectHealed, ...shop } = await healingShop(shared, test)
    let broken
    const fault = ({ metadata }, ctx) =>
      broken && metadata.name === 'web' ? misbehave(ctx, broken.promise) : undefined
    await shop.start({ controllers: withFault(fault) })
    const { resolve: mend } = (broken = Promise.withResolvers())
    test.onTestFinished(() => mend())
    await shop.setReady(2, false)
    await shared.storage.create(Service, service(shop.namespace, 'other'))
    await shop.shows('', 'other')
    await Promise.all([shop.complains(cause), outage()])
    test.expect(await shop.published()).toBe('1 2')
    broken = mend()
    await expectHealed('1 !2')
    test.expect(shop.logged(/Reconcile failed/)).toHaveLength(2)
  })

  it('a mapping that throws, on a cache that the example shares', async (test) => {
    const { expectHealed, ...shop } = await healingShop(shared, test)
    const watches = [mapChanges(Endpoints, () => JSON.parse('null').broken)]
    const careless = controller({ name: 'careless', for: Service, watches, reconcile: idle })
    await shop.start({ controllers: [careless, ...endpointsControllers()] })
    for (let n = 3; n <= 9; n++) await shop.addPod(n)
    await expectHealed('1 2 3 4 5 6 7 8 9')
    test.expect(shop.logged(/broken/)).toHaveLength(1)
  })

  it('listeners that throw, reject and hang', async ({ expect, onTestFinished: finished }) => {
    const shop = await openShop(shared, finished)
    const logger = { debug: idle, info: idle, warn: vi.fn(), error: vi.fn() }
    const pods = informer(Pod, { storage: shared.storage, namespace: shop.namespace, logger })
    const seen = new Set()
    pods.on('change', () => JSON.parse('null').broken)
    pods.on('change', () => Promise.reject(new Error('Broken')))
    pods.on('change', () => new Promise(idle))
    pods.on('add', ({ key }) => seen.add(key))
    const stopping = new AbortController()
    const running = pods.run(stopping.signal)
    finished(() => (stopping.abort(), running))
    for (let n = 3; n <= 9; n++) await shop.addPod(n)
    await eventually(() => expect(seen.size).toBe(9))
    expect(logger.warn.mock.calls.length + logger.error.mock.calls.length).toBe(2)
  })

  it('one object that a transform rejects', async (test) => {
    const { expectHealed, ...shop } = await healingShop(shared, test)
    const Weighed = view(Pod, {
      transform: ({ metadata }) => ({ weight: JSON.parse(metadata.annotations?.weight ?? '1') }),
    })
    const weights = {}
    const reconcile = ({ metadata, weight }) => void (weights[metadata.name] = weight)
    await shop.start({
      controllers: [...endpointsControllers(), controller({ name: 'scales', for: Weighed, reconcile })],
    })
    await shop.annotatePod(1, { weight: 'heavy' })
    await shop.annotatePod(2, { weight: '2' })
    await eventually(() => test.expect(weights).toEqual({ 'web-1': 1, 'web-2': 2 }))
    await shop.complains(/web-1 was rejected by the transform/)
    await shop.annotatePod(1, { weight: '3' })
    await expectHealed('1 2', () => eventually(() => test.expect(weights['web-1']).toBe(3)))
    test.expect(shop.logged(/rejected by the transform/)).toHaveLength(1)
  })
})

it.concurrent(
  'holds no more sockets, timers or heap after 1,000 reconnects, and then exits by itself',
  { timeout: 600_000 },
  async ({ expect, onTestFinished: finished }) => {
    const shop = await openShop(shared, finished)
    const { relay } = shop
    const { child, output, stop } = program([shop.namespace], {
      entry: 'test/reconnecting.ts',
      kubeconfig: relay.kubeconfig,
      finished,
    })
    await shop.shows('1 2')

    async function measureAfter(reconnects) {
      for (let n = 0; n < reconnects; n++) {
        const { total } = relay.connections
        relay.requests.length = 0
        relay.cutConnections()
        // A request that was on its way over the old connection is no reconnect.
        const isBack = () =>
          relay.connections.total > total && relay.requests.some(({ watch, status }) => watch && status)
        await vi.waitUntil(isBack, { interval: 2, timeout: 30_000 })
      }
      output.stdout = ''
      child.kill('SIGUSR2')
      return eventually(() => JSON.parse(output.stdout))
    }
    // Compiled code and the caches of the runtime take a while to stop growing.
    const before = await measureAfter(200)
    const connected = relay.connections.total
    const after = await measureAfter(1000)
    console.log(`Before and after 1,000 reconnects: ${JSON.stringify([before, after])}`)
    expect(relay.connections.total - connected).toBeGreaterThanOrEqual(1000)
    expect(relay.connections.open).toBeLessThanOrEqual(2)
    expect(after.sockets).toBeLessThanOrEqual(before.sockets + 1)
    // A cache's timers vary a little with the stage of its watch.
    expect(after.timers).toBeLessThanOrEqual(before.timers + 5)
    expect(after.heap - before.heap).toBeLessThan(1.5 * 2 ** 20)

    await shop.setReady(2, false)
    await shop.shows('1 !2')
    expect(await stop()).toMatchObject({ code: 0, stderr: '' })
  },
)

// These disturb the server itself, so they take turns.
describe('heals when', () => {
  it('the server is killed, and objects are changed, deleted and re-created meanwhile', async (test) => {
    const { cluster, storage } = shared
    const { expectHealed, ...shop } = await healingShop(shared, test)
    await shop.addPod(3)
    await shop.start({ settled: false })
    await shop.shows('1 2 3')
    await cluster.kill()
    await shop.complains(/pods in \S+ is stale/)
    // The changes need a server, which the controller must not find yet.
    const away = shop.relay.answer({}, { status: 502 })
    await cluster.restart()
    await shop.setReady(1, false)
    for (const n of [2, 3]) await shop.deletePod(n)
    await createPod(storage, { ...pod(shop.namespace, 3), status: podStatus(7) })
    await storage.delete(Service, service(shop.namespace).metadata)
    await storage.create(Service, service(shop.namespace))
    away.remove()
    await expectHealed('!1 7')
  })

  it('its versions have expired', async (test) => {
    const { expectHealed, ...shop } = await healingShop(shared, test)
    await shop.start()
    const lag = shop.relay.hold({ watch: true })
    await shop.deletePod(1)
    const away = shop.relay.answer({}, { status: 502 })
    shop.relay.cutConnections()
    await shared.cluster.compact()
    for (const rule of [lag, away]) rule.remove()
    await expectHealed('2')
  })

  it.for([0, 100])('etcd is restored from a snapshot, with %i other writes lost', async (others, test) => {
    const { cluster } = shared
    const { expectHealed, ...shop } = await healingShop(shared, test)
    await shop.start()
    const snapshot = await cluster.snapshot()
    for (let n = 0; n < others; n++) await shop.annotatePod(1, { n: String(n) })
    await shop.deletePod(1)
    await shop.addPod(3)
    await shop.shows('2 3')
    await cluster.restore(snapshot)
    // With the lost history still in its cache, the controller would publish pod 3 and not pod 1.
    await shop.setReady(2, false)
    await expectHealed('1 !2')
  })
})
