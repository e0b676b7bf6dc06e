import { isTrimmed } from '@reconcilekit/core/adapter'
import { memoryStorage } from '@reconcilekit/storage'
import { describe, expect, it, vi } from 'vitest'
import { bigPage, harness, Item, names, ref, throwing } from '../test/harness.ts'
import { informer } from './index.ts'

describe('the cache', () => {
  it('asks for the next page before it takes one in, and for no more than that', async () => {
    const asked = []
    const h = harness({ pageSize: 1, transform: (item) => (asked.push(h.calls.lists.length), item) })
    for (const name of 'abcd') await h.put(name)
    await h.start(0)
    expect([asked, h.items.size]).toEqual([[2, 3, 4, 4], 4])
  })

  it('starts a list again when the next page fails while one is being taken in', async () => {
    const h = harness({ pageSize: 1 })
    for (const name of 'ab') await h.put(name)
    h.faults.list = (request) => {
      if (!request.continue) return { ...bigPage(5000, '3'), continue: 'more' }
      h.faults.list = undefined
      throw new Error('The page is lost')
    }
    await h.start()
    expect([h.errors.map(({ message }) => message), names(h.items.list())]).toEqual([['The page is lost'], ['a', 'b']])
  })

  it('lists in pages, then follows changes, with the old object', async () => {
    const h = harness({ pageSize: 2 })
    for (const name of 'abc') await h.put(name, { n: 1 })
    expect([h.items.revision, h.items.health()]).toEqual([undefined, { synced: false, healthy: false, failures: 0 }])
    await h.start(0)
    await h.items.synced()
    expect([h.emitted(), h.calls.lists.length]).toEqual([['add a initial', 'add b initial', 'add c initial'], 2])

    const updated = await h.put('a', { n: 2 })
    await h.remove('a')
    expect(h.changes).toMatchObject([
      { type: 'update', key: 'default/a', cause: 'watch', object: updated, old: { spec: { n: 1 } } },
      { type: 'delete', object: { metadata: { resourceVersion: h.items.revision } }, old: updated },
    ])
    expect([h.items.size, h.items.get(ref('a'))]).toEqual([2, undefined])
    expect(h.items.health()).toEqual({ synced: true, healthy: true, failures: 0, lastContactAt: h.clock.now() })
  })

  it('refuses edits to a cached object at any depth', async () => {
    const h = harness()
    await h.put('a', { ports: [{ port: 80 }] })
    await h.start()
    const item: any = h.items.get(ref('a'))
    expect(() => (item.spec.ports[0].port = 81)).toThrow(TypeError)
    expect(() => item.spec.ports.push({})).toThrow(TypeError)
    expect(() => (item.metadata.name = 'b')).toThrow(TypeError)
  })

  it('shares equal parts with the previous version, and with a sibling that is not adjacent', async () => {
    const h = harness()
    for (const [name, uid] of ['ax', 'by', 'cx']) {
      const ownerReferences = [{ apiVersion: 'v1', kind: 'Owner', name: uid, uid, controller: true }]
      await h.store().create(Item, { metadata: { ...ref(name), ownerReferences }, spec: { image: [uid] } })
    }
    await h.start()
    await h.put('a', { image: ['x'], n: 1 })
    expect(h.items.get(ref('a')).spec.image).toBe(h.items.get(ref('c')).spec.image)
  })

  it('holds only what its filter matches, as objects enter and leave', async () => {
    const h = harness({ namespace: 'default', labels: 'app=web', fields: 'metadata.name!=b' })
    await h.store().create(Item, { metadata: { namespace: 'other', name: 'c', labels: { app: 'web' } }, spec: {} })
    await h.start()
    await h.put('a')
    await h.put('a', {}, { app: 'web' })
    await h.put('b', {}, { app: 'web' })
    await h.put('a', {}, { app: 'db' })
    expect(h.emitted()).toEqual(['add a watch', 'delete a watch'])
  })

  it.each([
    [{ metadataOnly: true }, {}],
    [{ transform: (item) => ({ n: item.spec.n }) }, { n: 1 }],
  ])('marks the part that it keeps with %o as trimmed', async (options, body) => {
    const h = harness(options)
    await h.put('a', { n: 1 }, { app: 'web' })
    await h.start()
    const [item] = h.items.list({ labels: 'app=web' })
    expect(item).toEqual({ apiVersion: Item.apiVersion, kind: 'Item', metadata: item.metadata, ...body })
    expect(isTrimmed(item)).toBe(true)
    await expect(h.store().update(Item, item)).rejects.toThrow('trimmed')
  })

  it('asks for managedFields on lists and watches when told to keep them', async () => {
    const h = harness({ keepManagedFields: true })
    await h.start()
    expect([...h.calls.lists, ...h.calls.watches].map((call) => call.keepManagedFields)).toEqual([true, true])
  })

  it('unfiles an object even when its index function is not pure', async () => {
    let calls = 0
    const h = harness({ indexes: { call: () => [String(++calls)] } })
    await h.start()
    await h.put('a')
    expect(names(h.items.byIndex('call', '1'))).toEqual(['a'])
    await h.remove('a')
    expect(h.items.byIndex('call', '1')).toEqual([])
    expect(() => h.items.byIndex('constructor', '1')).toThrow('There is no index "constructor", only ["call"]')
  })
})

describe('listeners', () => {
  it('are called for a change after the cache has it, and for progress last', async () => {
    const h = harness()
    await h.start()
    const seen = []
    for (const event of ['progress', 'add', 'update', 'delete'] as const) {
      h.items.on(event, () => seen.push([event, h.items.size, h.items.revision]))
    }
    const { resourceVersion } = (await h.put('a')).metadata
    expect(seen).toEqual([
      ['add', 1, resourceVersion],
      ['progress', 1, resourceVersion],
    ])
  })

  it('are called for progress on a bookmark alone', async () => {
    const h = harness({ labels: 'app=web' })
    await h.start()
    const progress = vi.fn()
    h.items.on('progress', progress)
    const { metadata } = await h.put('unmatched')
    expect([progress.mock.calls.length, h.items.revision, h.emitted()]).toEqual([1, metadata.resourceVersion, []])
  })

  it('get the contents first when late, and nothing after they leave', async () => {
    const h = harness()
    await h.start()
    await h.put('a')
    const seen = []
    h.items.on('delete', () => leave())
    const leave = h.items.on('change', ({ type, key, cause }) => seen.push(`${type} ${key} ${cause}`))
    await h.put('b')
    await h.remove('a')
    expect(seen).toEqual(['add default/a initial', 'add default/b watch'])
  })

  it("get each object once when they arrive in the middle of a list's events", async () => {
    const h = harness()
    for (const name of 'abc') await h.put(name)
    const seen = []
    h.items.on('add', ({ key }) => key === 'default/b' && h.items.on('add', ({ object }) => seen.push(object)))
    await h.start()
    expect(names(seen)).toEqual(['a', 'b', 'c'])
  })

  it('stop nothing by throwing, rejecting or hanging, and the cache tracks the store regardless', async () => {
    const h = harness()
    h.items.on('add', throwing(new Error('thrown')))
    h.items.on('add', () => Promise.reject(new Error('rejected')))
    h.items.on('add', () => new Promise(() => {}))
    h.items.on('error', throwing(new Error('nested')))
    const last = vi.fn()
    h.items.on('add', last)
    await h.start()
    for (const name of 'abc') await h.put(name)
    expect([last.mock.calls.length, h.items.size, h.errors.length, h.items.health().healthy]).toEqual([3, 3, 6, true])
    expect(h.logger.problems.map(({ fields }: any) => fields.err.message)).toEqual(['thrown', 'nested', 'rejected'])
  })

  it('get resyncs labelled as such, with no call to the store', async () => {
    const h = harness({ resyncMs: 10_000 })
    await h.put('a')
    await h.start(20_000)
    expect(h.changes[1].old).toBe(h.changes[1].object)
    expect(h.emitted()).toEqual(['add a initial', 'update a resync', 'update a resync'])
    expect([h.calls.lists.length, h.calls.watches.length]).toEqual([1, 1])
  })

  it('get a large list in slices, between which the event loop turns', async () => {
    const turns = []
    const h = harness()
    h.clock.yield = async () => void turns.push([h.items.size, h.changes.length, h.items.health().synced])
    h.faults.list = () => bigPage(2000, '1')
    await h.start()
    expect(turns).toEqual([
      [0, 0, false],
      [0, 0, false],
      [2000, 1000, false],
      [2000, 2000, false],
    ])
  })
})

describe('its lifetime', () => {
  it('runs one loop however often it is started, and leaves nothing behind', async () => {
    const h = harness({ resyncMs: 1000 })
    await h.start()
    const again = [h.items.run(h.signal()), h.items.run(new AbortController().signal)]
    await h.clock.advance(1000)
    await h.stop()
    await Promise.all(again)
    expect([h.calls.lists.length, h.calls.watches.length, h.calls.open, h.clock.timers]).toEqual([1, 1, 0, 0])
    expect(h.items.health()).toMatchObject({ synced: true, healthy: false })
    expect(h.logger.problems).toEqual([])
  })

  it('resumes when run again, even before the stop has finished', async () => {
    const h = harness()
    await h.start()
    const stopped = h.stop()
    await h.start()
    await stopped
    await h.put('a')
    expect([h.emitted(), h.calls.lists.length, h.calls.mostOpen]).toEqual([['add a watch'], 1, 1])
  })

  it('settles present and future waiters when it stops', async () => {
    const h = harness()
    const cause = new Error('down')
    h.faults.list = throwing(cause)
    const present = Promise.allSettled([h.items.synced(), h.items.refresh()])
    await h.start()
    await h.stop()
    const results = [...(await present), ...(await Promise.allSettled([h.items.synced(), h.items.refresh()]))]
    const reason = { message: 'The informer for items.test.example has stopped', cause }
    expect(results).toMatchObject(Array(4).fill({ status: 'rejected', reason }))
    expect(h.clock.timers).toBe(0)
  })

  it('lets a waiter give up', async () => {
    const { items } = harness()
    const giveUp = new AbortController()
    const waits = Promise.allSettled([items.synced(giveUp.signal), items.refresh(giveUp.signal)])
    giveUp.abort('enough')
    expect(await waits).toEqual(Array(2).fill({ status: 'rejected', reason: 'enough' }))
  })
})

describe('bad input', () => {
  it.each([
    [{ pageSize: 0 }, 'pageSize must be a positive integer, got 0'],
    [{ resyncMs: -1 }, 'resyncMs must be zero or more, got -1'],
    [{ labels: { app: 'web' } }, 'put labels under matchLabels'],
    [{ fields: 'spec.nodeName' }, 'Invalid field selector'],
    [{ namespace: '' }, 'is not a namespace'],
    [{ indexes: { node: 'spec.nodeName' } }, 'indexes.node must be a function, got string'],
    [{ storage: undefined }, 'storage must have list() and watch()'],
  ])('refuses the option %o', (options: any, message) => {
    expect(() => informer(Item, { storage: memoryStorage(), ...options })).toThrow(message)
  })

  it('refuses an event that does not exist', () => {
    expect(() => harness().items.on('added' as any, () => {})).toThrow('The event must be one of add, update')
  })
})
