import { randomUUID } from 'node:crypto'
import { setTimeout } from 'node:timers/promises'
import { silentLogger } from '@reconcilekit/core'
import { etcdLeases, etcdStorage } from '@reconcilekit/storage-etcd'
import { startEtcd, startRelay } from '@reconcilekit/test-servers'
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest'
import { testLeaseCases } from '../test/lease-cases.ts'
import { testLeaseStore } from '../test/lease-store-contract.ts'
import { A, B, C, expectPublished, ports, ref } from '../test/service.ts'
import { leaseEndpoints } from './index.ts'

let etcd
beforeAll(async () => void (etcd = await startEtcd()))
afterAll(() => etcd?.stop())

function open(factory, options) {
  const store = factory({ endpoints: etcd.endpoints, ...options })
  onTestFinished(() => store.close())
  return store
}

describe("Kubernetes' cases with leases in etcd", () => {
  testLeaseCases(() => open(etcdLeases, { group: randomUUID() }))
})

describe('etcdLeases', () => {
  testLeaseStore(() => {
    const group = randomUUID()
    return { connect: () => open(etcdLeases, { group }), pass: setTimeout }
  })
})

it('publishes a join or a clean leave within 1 s, and a crash within the TTL and 2 s', async () => {
  const ttlMs = 3000
  const storage = open(etcdStorage)
  async function replica(address) {
    const relay = await startRelay(etcd.endpoints[0])
    const access = { endpoints: [relay.url], group: ref.name }
    const stores = { storage: open(etcdStorage, access), leases: open(etcdLeases, access) }
    const stopper = new AbortController()
    const member = leaseEndpoints({ ...ref, ...stores, address, ports, ttlMs, logger: silentLogger })
    let running
    onTestFinished(() => (stopper.abort(), running).finally(() => relay.stop()))
    return {
      join: () => void (running = member.run(stopper.signal)),
      leave: () => stopper.abort(),
      crash: () => relay.silence(),
    }
  }
  async function msUntilPublished(action, ips) {
    const start = performance.now()
    action()
    await vi.waitFor(() => expectPublished(storage, ips), { timeout: 30_000, interval: 20 })
    return performance.now() - start
  }

  const [a, b, c] = [await replica(A), await replica(B), await replica(C)]
  await msUntilPublished(a.join, [A])
  expect(await msUntilPublished(b.join, [A, B])).toBeLessThan(1000)
  expect(await msUntilPublished(c.join, [A, B, C])).toBeLessThan(1000)
  expect(await msUntilPublished(b.leave, [A, C])).toBeLessThan(1000)
  expect(await msUntilPublished(c.crash, [A])).toBeLessThan(ttlMs + 2000)
  expect(await msUntilPublished(a.leave, [])).toBeLessThan(1000)
})
