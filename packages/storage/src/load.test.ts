import { InvalidError } from '@reconcilekit/core'
import { expect, it } from 'vitest'
import { eventsSince, openStorage, Order, order, ref } from '../test/orders.ts'

const dumped = {
  uid: 'uid-1',
  generation: 7,
  creationTimestamp: '2020-01-01T00:00:00Z',
  deletionTimestamp: '2020-02-01T00:00:00Z',
  deletionGracePeriodSeconds: 30,
}

it('keeps what a dump says, apart from its version and managedFields', async () => {
  const { storage } = openStorage()
  const given = order('tea', { count: 1 }, { ...dumped, resourceVersion: '999', managedFields: [{ manager: 'x' }] })
  const loaded = await storage.load(Order, { ...given, status: { paid: true } })
  expect(loaded.metadata).toStrictEqual({ ...ref(), ...dumped, resourceVersion: '2' })
  expect(loaded.status).toEqual({ paid: true })
  expect(await storage.get(Order, ref())).toStrictEqual(loaded)
})

it('keeps a terminating object with no finalizer until it is deleted', async () => {
  const { storage } = openStorage()
  const loaded = await storage.load(Order, order('tea', {}, dumped))
  const updated = await storage.update(Order, { ...loaded, spec: { count: 2 } })
  await storage.updateStatus(Order, { ...updated, status: { paid: true } })
  expect(await storage.get(Order, ref())).toMatchObject({ spec: { count: 2 }, status: { paid: true } })
  await storage.delete(Order, ref())
  expect(await storage.get(Order, ref())).toBeUndefined()
})

it('writes nothing when the same object is loaded again later', async () => {
  const { storage, clock } = openStorage()
  const given = { ...order('tea', { count: 1 }, { creationTimestamp: null, labels: {} }), status: { paid: true } }
  const first = await storage.load(Order, given)
  await clock.advance(60_000)
  expect(await storage.load(Order, given)).toStrictEqual(first)
})

it('replaces an object, status included, and keeps its identity', async () => {
  const { storage } = openStorage()
  const first = await storage.load(Order, { ...order('tea', { count: 1 }), status: { paid: true } })
  const second = await storage.load(Order, order('tea', { count: 2 }))
  expect(second.metadata).toEqual({ ...first.metadata, generation: 2, resourceVersion: '3' })
  expect(second.status).toBeUndefined()
})

it('shows another uid under the same name as a delete and an add', async () => {
  const { storage } = openStorage()
  const { metadata } = await storage.load(Order, order('tea', {}, { uid: 'old', finalizers: ['example.com/a'] }))
  await storage.load(Order, order('tea', {}, { uid: 'new' }))
  const events = await eventsSince(storage, metadata.resourceVersion)
  expect(events.map(({ type, object }) => `${type} ${object.metadata.uid}`)).toEqual(['delete old', 'add new'])
})

it('generates a name when asked to', async () => {
  const { storage } = openStorage()
  const loaded = await storage.load(Order, { metadata: { namespace: 'default', generateName: 'a-' }, status: { n: 1 } })
  expect(loaded).toMatchObject({ metadata: { name: expect.stringMatching(/^a-\w{5}$/) }, status: { n: 1 } })
})

it.each([
  [null, /needs metadata/],
  [order('tea', {}, { uid: 5 }), /uid must be a string/],
  [order('tea', {}, { deletionTimestamp: 'yesterday' }), /deletionTimestamp must be a time/],
  [order('tea', {}, { generation: '2' }), /generation must be a whole number/],
  [order('tea', {}, { labels: { version: 1 } }), /labels\["version"\] must be a string/],
  [order('tea', {}, { labels: ['a'] }), /labels must be a map/],
  [order('tea', {}, { finalizers: 'a' }), /finalizers must be a list/],
  [order('tea', {}, { ownerReferences: [null] }), /ownerReferences must be a list of objects/],
  [order('tea', { text: 'x'.repeat(1_100_000) }, { uid: 'other' }), /too large/],
])('refuses bad input by its cause, and keeps what was there (%#)', async (given, message) => {
  const { storage } = openStorage()
  const before = await storage.load(Order, order())
  await expect(storage.load(Order, given)).rejects.toThrow(InvalidError)
  await expect(storage.load(Order, given)).rejects.toThrow(message)
  expect(await storage.get(Order, ref())).toEqual(before)
})
