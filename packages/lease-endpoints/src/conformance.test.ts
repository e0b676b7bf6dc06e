import { fakeClock } from '@reconcilekit/core/testing'
import { storageLeases } from '@reconcilekit/lease'
import { memoryStorage } from '@reconcilekit/storage'
import { describe } from 'vitest'
import { testLeaseCases } from '../test/lease-cases.ts'
import { testLeaseStore } from '../test/lease-store-contract.ts'

describe('leases in memory', () => {
  const group = { namespace: 'default', group: 'web' }

  testLeaseCases(() => storageLeases({ storage: memoryStorage(), ...group }))

  testLeaseStore(() => {
    const clock = fakeClock()
    const storage = memoryStorage({ clock })
    return { connect: () => storageLeases({ storage, clock, ...group }), pass: (ms) => clock.advance(ms) }
  })
})
