import { setTimeout } from 'node:timers/promises'
import { silentLogger } from '@reconcilekit/core'
import { fakeClock } from '@reconcilekit/core/testing'
import { storageLeases } from '@reconcilekit/lease'
import { describe, expect, it } from 'vitest'
import { sharedCluster } from '../../lease/test/cluster.ts'
import { link } from '../../lease/test/link.ts'
import { testLeaseStore } from '../test/lease-store-contract.ts'
import { expectPromptness, liveService } from '../test/live-service.ts'
import { A, expectPublished, ref } from '../test/service.ts'
import { leaseEndpoints } from './index.ts'

const shared = sharedCluster()
const ports = [{ port: 80, appProtocol: 'http' }]

describe('leases on kube-apiserver', () => {
  let groups = 0
  testLeaseStore(() => {
    // On the real clock, a list that a busy machine holds up would count as an outage and put expiry off.
    const clock = fakeClock()
    const options = { storage: shared.storage, namespace: 'default', group: `group-${++groups}`, clock }
    return { connect: () => storageLeases(options), pass: (ms) => setTimeout(ms).then(() => clock.advance(ms)) }
  })
})

it('publishes a join or a clean leave within 1 s, and a crash within the TTL and 2 s', async () => {
  const connect = () => {
    const storage = link(shared.storage)
    return { storage, cut: () => void (storage.state = 'refused') }
  }
  await expectPromptness(shared.storage, connect)
})

it('publishes both families, and rewrites nothing that the server has defaulted', async () => {
  const { start, untilPublished } = liveService(shared.storage, 'mixed')
  const v6 = start('2001:db8::1', { ports })
  await untilPublished(['2001:db8::1'])
  const v4 = start(A, { ports })
  await untilPublished([A, '2001:db8::1'])
  v4.leave()
  await untilPublished(['2001:db8::1'])
  const storage = link(shared.storage)
  const step = leaseEndpoints({ ...ref, name: 'mixed', address: '2001:db8::1', ports, storage })
  await step.reconcile()
  storage.calls.length = 0
  await step.reconcile()
  expect(storage.calls.filter(({ verb, kind }) => verb !== 'get' && kind.kind !== 'Lease')).toEqual([])
  expect(v6.logger.problems).toEqual([])
})

it("refuses its own loopback address, and leaves out another's", async () => {
  const { storage } = shared
  const leases = storageLeases({ storage, namespace: 'default', group: 'strict' })
  const options = { ...ref, name: 'strict', ports, storage, leases, logger: silentLogger }
  expect(() => leaseEndpoints({ ...options, address: '127.0.0.1' })).toThrow('is loopback')
  await leases.renew('127.0.0.1', { ttlMs: 60_000 })
  await leaseEndpoints({ ...options, address: A }).reconcile()
  await expectPublished(storage, [A], 'strict')
})
