import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { connect } from 'node:net'
import { networkInterfaces } from 'node:os'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { Gauge, Registry } from '@prometheus-io/client'
import { ForbiddenError, sleep } from '@reconcilekit/core'
import { describe, expect, it } from 'vitest'
import { Order, rig } from '../../test/rig.ts'
import { samplesOf } from '../../test/scrape.ts'
import { controller, runtime, view } from '../index.ts'
import { parseAddress } from './address.ts'
import { operations } from './index.ts'

const billing = (options) => controller({ name: 'billing', for: Order, reconcile() {}, ...options })
const hasIPv6 = Object.values(networkInterfaces()).some((list) => list.some(({ address }) => address === '::1'))

async function start(t, one = billing(), options = {}) {
  const listening = Promise.withResolvers()
  const observer = operations({ listen: '127.0.0.1:0', onListen: listening.resolve, ...options })
  const running = await t.start(one, { observers: [observer] })
  const url = await Promise.race([listening.promise, running.done])
  await t.clock.advance(0)
  const ask = async (path, init) => {
    const response = await fetch(url + path, init)
    return [response.status, await response.text()]
  }
  return { running, observer, url, ask }
}

describe('probes', () => {
  it('are live but not ready until the caches are full, and say which is not', async () => {
    const t = rig()
    const { list } = t.tapped
    t.tapped.list = () => Promise.reject(new ForbiddenError('alice may not list at https://10.0.0.1'))
    const { ask } = await start(t)
    const problem = 'The cache of orders.shop.example.com has not synced: ForbiddenError\n'
    expect(await ask('/readyz')).toEqual([503, `not ready\n${problem}`])
    expect(await ask('/healthz')).toEqual([200, `ok\n${problem}`])

    t.tapped.list = list
    await t.clock.advance(120_000)
    expect(await ask('/readyz?verbose')).toEqual([200, 'ok\n'])
  })

  it('are not live while a run is stuck', async () => {
    const t = rig()
    const { ask } = await start(t, billing({ timeoutMs: 1000, reconcile: () => sleep(t.clock, 10_000) }))
    await t.add(Order, 'tea')
    await t.clock.advance(7000)
    expect(await ask('/healthz')).toEqual([503, 'not live\nController billing is stuck on 1 key\n'])
    await t.clock.advance(3000)
    expect((await ask('/healthz'))[0]).toBe(200)
  })

  it("show strangers neither an object's name nor an error's message", async () => {
    const t = rig()
    const { ask } = await start(t, billing({ reconcile: () => Promise.reject(new RangeError('hunter2')) }))
    for (const name of ['merger', 'layoffs']) await t.add(Order, name)
    expect(await ask('/readyz')).toEqual([200, 'ok\nController billing is failing on 2 keys: RangeError\n'])
    expect((await ask('/metrics'))[1]).not.toMatch(/merger|layoffs|hunter2/)
  })

  it('count invalid objects, without naming them', async () => {
    const t = rig()
    const { ask } = await start(
      t,
      billing({ for: view(Order, { transform: ({ spec }) => ({ n: spec.lines.length }) }) }),
    )
    await t.add(Order, 'merger')
    expect(await ask('/readyz')).toEqual([200, 'ok\nThe cache of orders.shop.example.com has rejected 1 object\n'])
    expect((await ask('/metrics'))[1]).toContain('cache_rejected_objects{resource="orders.shop.example.com"} 1\n')
  })
})

describe('the server', () => {
  it('serves metrics, those of the process among them, and logs its port', async () => {
    const t = rig()
    const { url } = await start(t)
    await t.add(Order, 'tea')
    const response = await fetch(`${url}/metrics`)
    const samples = samplesOf(await response.text())
    expect(response.headers.get('content-type')).toContain('version=0.0.4')
    expect(samples['controller_runtime_reconcile_total{controller="billing",result="success"}']).toBe(1)
    expect(Math.min(samples.process_cpu_seconds_total, samples.process_resident_memory_bytes)).toBeGreaterThan(0)
    expect(t.logger.entries).toContainEqual(expect.objectContaining({ level: 'info', fields: { url } }))
  })

  it("serves the user's registry, and outlives a collector that throws", async () => {
    const registry = new Registry()
    const readings = [() => Promise.reject(new Error('hunter2')), (gauge) => gauge.set(7)]
    const collect = () => readings.shift()(mine)
    const mine = new Gauge({ name: 'mine', help: 'Mine', registers: [registry], collect })
    const { ask } = await start(rig(), billing(), { registry })
    expect(await ask('/metrics')).toEqual([500, 'It failed; the log says why\n'])
    expect(samplesOf((await ask('/metrics'))[1]).mine).toBe(7)
  })

  it('answers only GET and HEAD, on its three paths', async () => {
    const { ask } = await start(rig())
    expect(await ask('/healthz', { method: 'HEAD' })).toEqual([200, ''])
    expect(await ask('/healthz', { method: 'POST' })).toEqual([405, 'Use GET\n'])
    expect(await ask('//')).toEqual([404, 'The paths are /healthz, /readyz, /metrics\n'])
  })

  it.runIf(hasIPv6)('listens on IPv6', async () => {
    const { url, ask } = await start(rig(), billing(), { listen: '[::1]:0' })
    expect([url, await ask('/healthz')]).toEqual([expect.stringMatching(/^http:\/\/\[::1\]:\d+$/), [200, 'ok\n']])
  })

  it('fails start-up on a taken port, before the store is touched', async () => {
    const listen = new URL((await start(rig())).url).host
    const t = rig()
    const second = runtime([billing()], { storage: t.tapped, observers: [operations({ listen })] })
    const message = `Cannot listen on ${listen}: the port is already in use`
    await expect(second.run(new AbortController().signal)).rejects.toThrow(message)
    await expect(second.converged()).rejects.toThrow(message)
    expect(t.calls.lists).toEqual([])
  })

  it('answers while runs drain, and then frees its port although a client stays', async () => {
    const t = rig()
    const { running, url, ask } = await start(t, billing({ reconcile: () => sleep(t.clock, 1000) }))
    const { port, host } = new URL(url)
    const idler = connect(port, '127.0.0.1').resume()
    const hungUp = once(idler, 'close')
    await t.add(Order, 'tea')
    await running.stop()
    expect((await ask('/healthz'))[0]).toBe(200)

    await t.clock.advance(1000)
    await Promise.all([running.done, hungUp])
    expect((await start(rig(), billing(), { listen: host })).url).toBe(url)
  })
})

describe('options', () => {
  it('take a name, an address, or no host', () => {
    expect(['localhost:80', '[::]:0', ':65535'].map(parseAddress)).toEqual([
      { host: 'localhost', port: 80 },
      { host: '::', port: 0 },
      { host: undefined, port: 65_535 },
    ])
  })

  it.each(['', '8080', 8080, 'localhost', '::1:80', '[x]:80', ':65536', 'http://localhost:80'])(
    'refuse the address %j',
    (listen) => expect(() => operations({ listen })).toThrow(/^listen must look like 127\.0\.0\.1:8080/),
  )

  it('need somewhere for the metrics to go', () => {
    expect(() => operations({})).toThrow('needs a listen address, a registry or both')
  })

  it('make an observer for one runtime at a time', async () => {
    const t = rig()
    const second = runtime([billing()], { storage: t.tapped, observers: [(await start(t)).observer] })
    await expect(second.run(AbortSignal.abort())).rejects.toThrow('call operations() once for each')
  })
})

it('needs no optional peer until an observer that uses it starts, and then says what to install', async () => {
  const program = fileURLToPath(new URL('../../test/without-peers.ts', import.meta.url))
  const { stdout } = await promisify(execFile)(process.execPath, ['--conditions=@reconcilekit/source', program])
  expect(stdout.trim().split('\n')).toEqual([
    'ran',
    expect.stringMatching(/^operations\(\) needs .* npm install @prometheus-io\/client$/),
    expect.stringMatching(/^tracing\(\) needs .* npm install @opentelemetry\/api$/),
  ])
})
