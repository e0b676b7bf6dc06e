import { setTimeout } from 'node:timers/promises'
import type { Storage } from '@reconcilekit/core'
import { recordingLogger } from '@reconcilekit/core/testing'
import { storageLeases } from '@reconcilekit/lease'
import { kubernetesStorage } from '@reconcilekit/storage-kubernetes'
import { type Kubernetes, startKubernetes } from '@reconcilekit/test-servers'
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest'
import { link } from '../../lease/test/link.ts'
import { testLeaseStore } from '../test/lease-store-contract.ts'
import { A, B, C, expectPublished, ref } from '../test/service.ts'
import { leaseEndpoints } from './index.ts'

let cluster: Kubernetes
let storage: Storage

beforeAll(async () => {
  cluster = await startKubernetes()
  storage = await kubernetesStorage({ kubeconfig: cluster.kubeconfig })
})

afterAll(async () => {
  await storage?.close()
  await cluster?.stop()
})

describe('leases on kube-apiserver', () => {
  let groups = 0
  testLeaseStore(() => {
    const group = `group-${++groups}`
    return { connect: () => storageLeases({ storage, namespace: 'default', group }), pass: (ms) => setTimeout(ms) }
  })
})

const ttlMs = 4000
const ports = [{ port: 80, appProtocol: 'http' }]

function start(name: string, address: string) {
  const own = { storage: link(storage), logger: recordingLogger() }
  const stopper = new AbortController()
  const done = leaseEndpoints({ ...ref, name, address, ports, ttlMs, ...own }).run(stopper.signal)
  const leave = () => (stopper.abort(), done)
  onTestFinished(leave)
  return { ...own, leave }
}

async function msUntilPublished(name: string, ips: string[]): Promise<number> {
  const startedAt = performance.now()
  await vi.waitFor(() => expectPublished(storage, ips, name), { timeout: 30_000, interval: 20 })
  return Math.round(performance.now() - startedAt)
}

it('follows joins, a clean leave and a crash', async ({ annotate }) => {
  const [a, b] = [start('web', A), start('web', B)]
  await msUntilPublished('web', [A, B])
  const c = start('web', C)
  const joinMs = await msUntilPublished('web', [A, B, C])
  void c.leave()
  const leaveMs = await msUntilPublished('web', [A, B])
  b.storage.state = 'refused'
  const crashMs = await msUntilPublished('web', [A])
  b.storage.state = 'up'
  await Promise.all([a.leave(), b.leave()])
  await expectPublished(storage, [])

  await annotate(`join ${joinMs} ms, leave ${leaveMs} ms, crash ${crashMs} ms with a TTL of ${ttlMs} ms`)
  // The fake clock proves the tighter bounds. This one shows, on any machine, that the leave waited for no expiry.
  expect(Math.max(joinMs, leaveMs)).toBeLessThan(ttlMs * 0.6)
  expect(crashMs).toBeLessThan(ttlMs + 2000)
  expect([...a.logger.problems, ...c.logger.problems]).toEqual([])
})

it('publishes both families, and rewrites nothing that the server has defaulted', async () => {
  const v6 = start('mixed', '2001:db8::1')
  await msUntilPublished('mixed', ['2001:db8::1'])
  const v4 = start('mixed', A)
  await msUntilPublished('mixed', [A, '2001:db8::1'])
  await v4.leave()
  await msUntilPublished('mixed', ['2001:db8::1'])
  const step = leaseEndpoints({ ...ref, name: 'mixed', address: '2001:db8::1', ports, storage: v4.storage })
  await step.reconcile()
  v4.storage.calls.length = 0
  await step.reconcile()
  expect(v4.storage.calls.filter(({ verb, kind }) => verb !== 'get' && kind.kind !== 'Lease')).toEqual([])
  expect(v6.logger.problems).toEqual([])
})

it("refuses its own loopback address, and leaves out another's", async () => {
  expect(() => start('strict', '127.0.0.1')).toThrow('is loopback')
  const leases = storageLeases({ storage, namespace: 'default', group: 'strict' })
  await leases.renew('127.0.0.1', { ttlMs: 60_000 })
  await leaseEndpoints({
    ...ref,
    name: 'strict',
    address: A,
    ports,
    storage,
    leases,
    logger: recordingLogger(),
  }).reconcile()
  await expectPublished(storage, [A], 'strict')
})
