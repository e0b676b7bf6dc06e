import { setImmediate } from 'node:timers/promises'
import { ExpiredError } from '@reconcilekit/core'
import { expect, it } from 'vitest'
import { alteredBackend, eventsSince, openStorage, Order, order } from '../test/orders.ts'
import { backendStorage } from './index.ts'

const minute = 60_000
const write = async (storage, name, spec = {}) =>
  (await storage.load(Order, order(name, spec))).metadata.resourceVersion
const isKept = (storage, after) =>
  eventsSince(storage, after).then(
    () => true,
    (error) => (error instanceof ExpiredError ? false : Promise.reject(error)),
  )

it('keeps five to ten minutes of history by default, and sets no timer', async () => {
  const { storage, clock } = openStorage({ historyMs: undefined })
  const revisions = []
  for (let step = 0; step < 30; step++) {
    revisions.push(await write(storage, `n${step}`))
    await clock.advance(minute)
    if (step < 11) continue
    expect(await isKept(storage, revisions[step - 4])).toBe(true)
    expect(await isKept(storage, revisions[step - 11])).toBe(false)
    expect(clock.timers).toBe(0)
  }
})

it('compacts a store that only short-lived processes write to', async () => {
  const { storage: reader, backend, clock } = openStorage()
  const revisions = []
  for (let run = 0; run < 4; run++) {
    const storage = backendStorage(backend, { clock })
    revisions.push(await write(storage, `n${run}`))
    await storage.close()
    await clock.advance(60 * minute)
  }
  expect([await isKept(reader, revisions[0]), await isKept(reader, revisions[3])]).toEqual([false, true])
})

it('compacts before the first write returns, since its process may exit without closing', async () => {
  const backend = alteredBackend((inner) => ({
    compact: (revision) => setImmediate().then(() => inner.compact(revision)),
  }))
  const { storage: reader, clock } = openStorage({}, backend)
  const { revision } = await reader.list(Order)
  await write(backendStorage(backend, { clock }), 'a')
  await clock.advance(60 * minute)
  await write(backendStorage(backend, { clock }), 'b')
  expect(await isKept(reader, revision)).toBe(false)
})

it('keeps the window when many processes start at once', async () => {
  const { storage: reader, backend, clock } = openStorage()
  const { revision } = await reader.list(Order)
  for (let run = 0; run < 5; run++) await write(backendStorage(backend, { clock }), `n${run}`)
  expect(await isKept(reader, revision)).toBe(true)
})

it('bounds a burst by its size', async () => {
  const { storage } = openStorage({ historyMs: minute, historyBytes: 100_000 })
  const revisions = []
  for (let step = 0; step < 50; step++) revisions.push(await write(storage, 'a', { step, text: 'x'.repeat(10_000) }))
  expect([await isKept(storage, revisions[25]), await isKept(storage, revisions[42])]).toEqual([false, true])
})

it('goes on compacting after the wall clock jumps back', async () => {
  const { storage, clock } = openStorage({ historyMs: minute })
  const { revision } = await storage.list(Order)
  await write(storage, 'a')
  await clock.advance(minute)
  clock.jump(-1000 * minute)
  await write(storage, 'b')
  await clock.advance(0)
  expect(await isKept(storage, revision)).toBe(false)
})

it('reports a failed compaction, fails no write for it, and makes it up later', async () => {
  let locked = true
  const backend = alteredBackend((inner) => ({
    compact: (revision) => (locked ? Promise.reject(new Error('locked')) : inner.compact(revision)),
  }))
  const { storage, clock, logger } = openStorage({ historyMs: minute }, backend)
  const { revision } = await storage.list(Order)
  for (const [name, waitMs] of Object.entries({ a: minute, b: 1, c: 10_000 })) {
    await write(storage, name)
    await clock.advance(waitMs)
  }
  expect([logger.problems.length, await isKept(storage, revision)]).toEqual([1, true])
  locked = false
  await write(storage, 'd')
  await clock.advance(0)
  expect(await isKept(storage, revision)).toBe(false)
})

it('compacts a store that is too full to take a write', async () => {
  let full = false
  const backend = alteredBackend((inner) => ({
    commit: (commit) => (full ? Promise.reject(new Error('disk full')) : inner.commit(commit)),
    compact: (revision) => inner.compact(revision).then(() => void (full = false)),
  }))
  const { storage, clock } = openStorage({ historyMs: minute }, backend)
  await write(storage, 'a')
  await clock.advance(minute)
  full = true
  await expect(write(storage, 'b')).rejects.toThrow('disk full')
  await clock.advance(0)
  await expect(write(storage, 'b')).resolves.toMatch(/^\d+$/)
})
