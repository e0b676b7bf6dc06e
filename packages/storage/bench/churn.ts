// Measures how the heap grows over create-and-delete cycles, once history is full.
// Usage: node --expose-gc --conditions=@reconcilekit/source bench/churn.ts [CYCLES]
import { memoryStorage } from '@reconcilekit/storage'
import { Widget } from '@reconcilekit/storage/testing'

const cycles = Number(process.argv[2] ?? 1_000_000)
const storage = memoryStorage()
const { revision: after } = await storage.list(Widget)
const stalled = storage.watch(Widget, { after })[Symbol.asyncIterator]()
await stalled.next()

let events = 0
async function watch(): Promise<void> {
  for await (const { type } of storage.watch(Widget, { after })) if (type !== 'bookmark') events++
}

async function heapAfter(count: number): Promise<number> {
  for (let cycle = 0; cycle < count; cycle++) {
    const { metadata } = await storage.create(Widget, { metadata: { namespace: 'default', generateName: 'a-' } })
    await storage.delete(Widget, metadata)
  }
  gc!()
  return process.memoryUsage().heapUsed
}

const watching = watch()
const before = await heapAfter(12_000)
const heapGrowthBytes = (await heapAfter(cycles)) - before
await storage.close()
await Promise.all([watching, stalled.return?.()])
console.log(JSON.stringify({ cycles, events, heapGrowthBytes }))
