import { fakeClock, recordingLogger } from '@reconcilekit/core/testing'
import { memoryStorage } from '@reconcilekit/storage'
import { expect, it } from 'vitest'
import { membership, type Standing, storageLeases } from './index.ts'

function setUp() {
  const clock = fakeClock()
  const leases = storageLeases({ storage: memoryStorage({ clock }), namespace: 'default', group: 'workers', clock })
  return { clock, leases, member: 'a', logger: recordingLogger() }
}

it('tells sync its standing from start to end, and leaves nothing behind', async () => {
  const options = setUp()
  const standings = new Set<Standing>()
  const stopper = new AbortController()
  const member = membership({ ...options, sync: (standing) => void standings.add(standing) })
  const done = member.run(stopper.signal)
  await options.clock.advance(60_000)
  expect(await options.leases.list()).toEqual(['a'])
  await expect(member.run(stopper.signal)).rejects.toThrow('already running')
  stopper.abort()
  await done
  expect([...standings]).toEqual(['absent', 'joined', 'member', 'left'])
  expect([await options.leases.list(), options.clock.timers, options.logger.problems]).toEqual([[], 0, []])
})

it('keeps the lease while sync hangs', async () => {
  const options = setUp()
  const sync = (standing: Standing) => (standing === 'absent' ? undefined : new Promise<void>(() => {}))
  void membership({ ...options, sync }).run(new AbortController().signal)
  for (let second = 0; second < 60; second++) {
    await options.clock.advance(1000)
    expect(await options.leases.list()).toEqual(['a'])
  }
  expect(options.logger.problems).toHaveLength(1)
})

it.each([999, NaN])('refuses a ttlMs of %d', (ttlMs) => {
  expect(() => membership({ ...setUp(), ttlMs })).toThrow(/^ttlMs must be/)
})
