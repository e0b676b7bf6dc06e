import { queryObjects } from 'node:v8'
import { expect, it } from 'vitest'
import { controller } from '../src/index.ts'
import { Reconcile } from '../src/reconcile/reconcile.ts'
import { Bill, Order, Price, rig } from './rig.ts'

async function atRest(reconcile) {
  const t = rig()
  await t.start(controller({ name: 'test', for: Order, reads: [Price], writes: [Bill], reconcile }))
  for (let i = 0; i < 20; i++) await t.add(Order, `order-${i}`)
  await t.clock.advance(60_000)
}

it('keeps no finished reconcile for the sake of the status that it set', async () => {
  let runs = 0
  const before = queryObjects(Reconcile)
  await atRest((_, ctx) => ctx.setStatus({ conditions: [{ type: 'Ready', status: ++runs > 0, reason: 'Done' }] }))
  expect(runs).toBe(20)
  expect(queryObjects(Reconcile) - before).toBeLessThan(5)
})

it("keeps no write's answer for the sake of a select function that refers to ctx", async () => {
  const answers = []
  await atRest(async ({ metadata: { name } }, ctx) => {
    ctx.get(Price, { name }, { select: () => ctx.failures })
    answers.push(new WeakRef(await ctx.apply(Bill, { metadata: { name } })))
  })
  // It collects garbage first.
  expect(queryObjects(Reconcile)).toBeGreaterThanOrEqual(20)
  expect(answers).toHaveLength(20)
  expect(answers.filter((answer) => answer.deref()).length).toBeLessThan(5)
})
