import { controllerReference } from '@reconcilekit/core'
import { expect, it } from 'vitest'
import { Bill, Order, Price, ref, rig } from '../../test/rig.ts'
import { controller, view } from '../index.ts'

it("gives a primary its own children, its own writes included, and wakes it for no one else's", async () => {
  const t = rig()
  const seen = []
  async function reconcile(order, ctx) {
    const { name } = order.metadata
    const names = () => ctx.children(Bill).map(({ metadata }) => metadata.name)
    if (names().length === 0) {
      await ctx.create(Bill, { metadata: { name: `${name}-z`, ownerReferences: [controllerReference(order)] } })
      await ctx.apply(Bill, { metadata: { namespace: 'elsewhere', name: `${name}-far` } }, { owner: 'label' })
    }
    seen.push(names().join())
  }
  await t.start(controller({ name: 'test', for: Order, writes: [Bill], reconcile }))
  await t.add(Order, 'cake')
  const tea = await t.add(Order, 'tea')
  expect([...new Set(seen.splice(0))]).toEqual(['cake-z,cake-far', 'tea-z,tea-far'])
  await t.add(Bill, 'unrelated')
  await t.add(Bill, 'tea-a', {}, { ownerReferences: [controllerReference(tea)] })
  await t.edit(Bill, 'tea-a', (bill) => delete bill.metadata.ownerReferences)
  expect(seen).toEqual(['tea-a,tea-z,tea-far', 'tea-z,tea-far'])
})

it('lists by an index of a view, and wakes only the keys whose value an object had or has', async () => {
  const t = rig()
  const Prices = view(Price, {
    transform: ({ spec }) => ({ items: spec.items }),
    indexes: { item: ({ items }) => items },
  })
  const seen = []
  const reconcile = ({ metadata: { name } }, ctx) =>
    void seen.push(
      `${name}: ${ctx
        .list(Prices, { index: { item: name } })
        .map(({ metadata }) => metadata.name)
        .join()}`,
    )
  for (const name of ['cake', 'jam', 'tea']) await t.add(Order, name)
  const app = await t.start(controller({ name: 'test', for: Order, reads: [Prices], reconcile }))
  seen.length = 0
  await t.add(Price, 'p', { items: ['tea', 'other'] })
  await t.edit(Price, 'p', (price) => (price.spec.items = ['cake']))
  await t.remove(Price, 'p')
  expect(seen).toEqual(['tea: p', 'tea: ', 'cake: p', 'cake: '])
  expect(app.explain('test', ref('jam')).dependencies).toEqual([
    'all prices.shop.example.com with jam in the index item',
  ])
})

it("shows a reconcile's own writes in an index, and refuses an index that the view lacks", async () => {
  const t = rig()
  const Bills = view(Bill, { indexes: { payer: ({ spec }) => [spec.payer] } })
  const seen = []
  async function reconcile(_, ctx) {
    await ctx.apply(Bills, { metadata: { name: 'tea' }, spec: { payer: 'a' } })
    seen.push(['a', 'b'].map((payer) => ctx.list(Bills, { index: { payer } }).length))
    ctx.list(Bills, { index: { payee: 'a' } })
  }
  const app = await t.start(controller({ name: 'test', for: Order, writes: [Bills], reconcile }))
  t.pauseWatch(Bill)
  await t.add(Order, 'tea')
  expect([seen, app.explain('test', ref('tea')).lastError]).toEqual([
    [[1, 0]],
    expect.stringMatching(/indexes of this view of Bill \(payer\)/),
  ])
})

it('tracks what the last reconcile read, when it reads other things, other parts or in another order', async () => {
  const t = rig()
  const [low, high] = [({ spec }) => spec.low, ({ spec }) => spec.high]
  const plans = [
    (ctx) => [ctx.get(Price, ref('a'), { select: low }), ctx.list(Price, { labels: 'is=b' })],
    (ctx) => [ctx.get(Price, ref('a'), { select: low }), ctx.get(Price, ref('a'), { select: high })],
    (ctx) => [ctx.list(Price, { labels: 'is=c' }), ctx.get(Price, ref('a'), { select: high })],
    (ctx) => [ctx.list(Price, { labels: 'is=b' }), ctx.get(Price, ref('c'))],
  ]
  let runs = 0
  const reconcile = ({ spec }, ctx) => void (runs++, plans[spec.plan](ctx))
  for (const name of 'abc') await t.add(Price, name, { low: 0, high: 0 }, { labels: { is: name } })
  await t.add(Order, 'tea', { plan: 0 })
  await t.start(controller({ name: 'test', for: Order, reads: [Price], reconcile }))

  const woken = []
  for (const plan of plans.keys()) {
    await t.edit(Order, 'tea', (order) => (order.spec.plan = plan))
    const wakers = []
    for (const change of ['a.low', 'a.high', 'b.low', 'c.low']) {
      const [name, field] = change.split('.')
      runs = 0
      await t.edit(Price, name, (price) => price.spec[field]++)
      if (runs > 0) wakers.push(change)
    }
    woken.push(wakers.join(' '))
  }
  expect(woken).toEqual(['a.low b.low', 'a.low a.high', 'a.high c.low', 'b.low c.low'])
})
