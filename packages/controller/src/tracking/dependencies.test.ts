import { describe, expect, it } from 'vitest'
import { Bill, Order, Price, ref, rig, shop } from '../../test/rig.ts'
import { controller } from '../index.ts'

/** Starts a controller for one Order, and counts its runs. */
async function reading(read, options = {}) {
  const t = rig()
  const seen = []
  await t.add(Order, 'tea', { item: 'green' })
  const reconcile = async (order, ctx) => void seen.push(await read(ctx, order))
  const running = await t.start(controller({ name: 'test', for: Order, reads: [Price], reconcile, ...options }))
  return { t, seen, running }
}

describe('caches', () => {
  it('are all full before the first run, however slow one is', async () => {
    const t = rig()
    await t.add(Order, 'tea')
    await t.add(Price, 'tea')
    const resume = t.pauseList(Price)
    const seen = []
    const reconcile = (_, ctx) => void seen.push(ctx.list(Price).length)
    const running = await t.start(controller({ name: 'test', for: Order, reads: [Price], reconcile }))

    expect(seen).toEqual([])
    expect(running.health()).toMatchObject({ ready: false, problems: [expect.stringMatching(/prices.* not synced/)] })
    await resume()
    expect(seen).toEqual([1])
    expect(running.health()).toMatchObject({ ready: true, problems: [] })
  })

  it('are shared by the controllers of a run, and one that cannot sync holds up only its users', async () => {
    const t = rig()
    await t.add(Order, 'tea')
    t.pauseList(Price)
    const ran = []
    await t.start([
      controller({ name: 'a', for: Order, reads: [Price], reconcile: () => void ran.push('a') }),
      controller({ name: 'b', for: shop('Order'), reconcile: () => void ran.push('b') }),
    ])

    expect(ran).toEqual(['b'])
    expect(t.calls.lists.filter((kind) => kind === 'Order')).toHaveLength(1)
  })

  it('hand out objects that cannot be edited in place', async () => {
    const { running } = await reading((_, order) => (order.spec.item = 'black'))
    expect(running.explain('test', ref('tea')).lastError).toMatch(/read.only/)
  })
})

describe('a tracked get', () => {
  it('wakes the key when an absent object appears, changes and goes', async () => {
    const { t, seen } = await reading((ctx) => ctx.get(Price, { name: 'green' })?.spec.each)
    await t.add(Price, 'black', { each: 9 })
    await t.add(Price, 'green', { each: 1 })
    await t.edit(Price, 'green', (price) => (price.spec.each = 2))
    await t.remove(Price, 'green')
    expect(seen).toEqual([undefined, 1, 2, undefined])
  })

  it('gives only the selected part, and wakes only for it', async () => {
    const { t, seen } = await reading((ctx) => ctx.get(Price, ref('green'), { select: (price) => price.spec.each }))
    await t.add(Price, 'green', { each: 1 })
    await t.edit(Price, 'green', (price) => (price.spec.note = 'irrelevant'))
    await t.edit(Price, 'green', (price) => (price.spec.each = 2))
    expect(seen).toEqual([undefined, 1, 2])
  })

  it('notices a change in a part that is not JSON', async () => {
    const select = (price) => new Set(price.spec.tags)
    const { t, seen } = await reading((ctx) => ctx.get(Price, ref('green'), { select })?.size)
    await t.add(Price, 'green', { tags: ['a'] })
    await t.edit(Price, 'green', (price) => price.spec.tags.push('b'))
    expect(seen).toEqual([undefined, 1, 2])
  })

  it('takes a part that holds NaN to be unchanged', async () => {
    const select = (price) => ({ each: Number(price.spec.each) })
    const { t, seen } = await reading((ctx) => ctx.get(Price, ref('green'), { select })?.each)
    await t.add(Price, 'green', {})
    await t.edit(Price, 'green', (price) => (price.spec.note = 'irrelevant'))
    expect(seen).toEqual([undefined, NaN])
  })

  it('counts from the moment of the call, not from the end of the run', async () => {
    const gate = Promise.withResolvers<void>()
    const { t, seen } = await reading(async (ctx) => {
      const price = ctx.get(Price, ref('green'))
      await gate.promise
      return price?.spec.each
    })
    await t.add(Price, 'green', { each: 1 })
    gate.resolve()
    await t.clock.advance(0)
    expect(seen).toEqual([undefined, 1])
  })
})

describe('a tracked list', () => {
  it('wakes the key when an object joins or leaves it, and for no other', async () => {
    const filter = { namespace: 'default', labels: 'tier=web,zone in (a,b),!old' }
    const { t, seen } = await reading((ctx) => ctx.list(Price, filter).map(({ metadata }) => metadata.name))
    await t.add(Price, 'other-tier', {}, { labels: { tier: 'db', zone: 'a' } })
    await t.add(Price, 'old', {}, { labels: { tier: 'web', zone: 'a', old: '' } })
    await t.add(Price, 'elsewhere', {}, { namespace: 'other', labels: { tier: 'web', zone: 'a' } })
    await t.add(Price, 'z', {}, { labels: { tier: 'web', zone: 'b' } })
    await t.add(Price, 'a', {}, { labels: { tier: 'web', zone: 'a' } })
    await t.edit(Price, 'z', (price) => (price.metadata.labels.zone = 'c'))
    expect(seen).toEqual([[], ['z'], ['a', 'z'], ['a']])
  })

  it('takes field selectors and a part', async () => {
    const select = (price) => price.spec.each
    const { t, seen } = await reading((ctx) => ctx.list(Price, { fields: 'spec.shop=north', select }))
    await t.add(Price, 'a', { shop: 'south', each: 1 })
    await t.edit(Price, 'a', (price) => (price.spec.shop = 'north'))
    await t.edit(Price, 'a', (price) => (price.spec.note = 'irrelevant'))
    expect(seen).toEqual([[], [1]])
  })

  it('refuses a misplaced selector rather than list everything', async () => {
    const { running } = await reading((ctx) => ctx.list(Price, { matchLabels: { a: 'b' } }))
    expect(running.explain('test', ref('tea')).lastError).toMatch(/no option "matchLabels"/)
  })
})

describe('dependencies', () => {
  it('are replaced by a run that succeeds', async () => {
    const { t, seen } = await reading((ctx, order) => ctx.get(Price, ref(order.spec.item)))
    await t.edit(Order, 'tea', (order) => (order.spec.item = 'black'))
    await t.add(Price, 'green')
    expect(seen).toHaveLength(2)
    await t.add(Price, 'black')
    expect(seen).toHaveLength(3)
  })

  it('are added to by a run that fails', async () => {
    const { t, running } = await reading((ctx, order) => {
      ctx.get(Price, ref(order.spec.item))
      if (order.spec.item === 'black') throw new Error('no')
    })
    await t.edit(Order, 'tea', (order) => (order.spec.item = 'black'))
    expect(running.explain('test', ref('tea')).dependencies).toEqual(['Price default/green', 'Price default/black'])
  })

  it('go with a deleted key, once its run has settled', async () => {
    const gate = Promise.withResolvers<void>()
    const { t, running } = await reading(async (ctx) => {
      await gate.promise
      ctx.list(Price)
    })
    await t.remove(Order, 'tea')
    gate.resolve()
    await t.clock.advance(0)
    expect(running.explain('test', ref('tea'))).toEqual({
      key: 'default/tea',
      object: 'Order default/tea',
      presence: 'absent',
      isOwn: true,
      notices: ['No Order default/tea exists'],
      state: 'idle',
      dependencies: [],
      reads: [],
      writes: [],
      awaitedWrites: [],
      failures: 0,
    })
  })

  it('include a write that was skipped', async () => {
    const { t, seen } = await reading((ctx) => ctx.delete(Bill, ref('stray')), { writes: [Bill] })
    expect(t.calls.writes).toEqual([])
    await t.add(Bill, 'stray')
    expect(await t.names(Bill)).toEqual([])
    expect(seen.length).toBeGreaterThan(1)
  })

  it('are not needed for an owned object to reach its owner, or its former owner', async () => {
    const { t, seen } = await reading(() => {})
    const { uid } = (await t.get(Order, 'tea')).metadata
    const ownerReferences = [{ apiVersion: Order.apiVersion, kind: 'Order', name: 'tea', uid }]
    await t.add(Price, 'owned', {}, { ownerReferences })
    await t.edit(Price, 'owned', (price) => delete price.metadata.ownerReferences)
    await t.edit(Price, 'owned', (price) => (price.spec.each = 1))
    expect(seen).toHaveLength(3)
  })
})

describe('ctx', () => {
  it('throws once its run has settled', async () => {
    const { seen } = await reading((ctx) => ctx, { writes: [Bill] })
    expect(() => seen[0].get(Price, ref('green'))).toThrow(/after its reconcile had ended/)
    await expect(seen[0].create(Bill, { metadata: { name: 'late' } })).rejects.toThrow(/after its reconcile had ended/)
  })

  it.each([
    ['a kind that is not read', (ctx) => ctx.list(Bill), /did not declare Bill: add it to "reads"/],
    ['a write to a kind that is only read', (ctx) => ctx.delete(Price, ref('a')), /add it to "writes"/],
    ['an operation that is not in uses', (ctx) => ctx.setStatus({}), /add "setStatus" to "uses"/],
    ['a bare name', (ctx) => ctx.get(Price, 'green'), /with \{ namespace, name \}/],
    ['a missing name', (ctx) => ctx.get(Price, { name: undefined }), /needs a name/],
  ])('names the cause for %s', async (_, use, message) => {
    const { running } = await reading(use, { uses: ['delete'] })
    expect(running.explain('test', ref('tea')).lastError).toMatch(message)
  })
})
