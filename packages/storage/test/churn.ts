// Prints how the heap grows over create-and-delete cycles, once history is full. It needs --expose-gc.
import { memoryStorage } from '@reconcilekit/storage'
import { Widget } from '@reconcilekit/storage/testing'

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
const heapGrowthBytes = (await heapAfter(40_000)) - before
await storage.close()
await Promise.all([watching, stalled.return?.()])
console.log(JSON.stringify({ events, heapGrowthBytes }))
