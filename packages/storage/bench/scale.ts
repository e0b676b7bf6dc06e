// Measures the memory store's CPU time per object, at two sizes.
// Usage: node --conditions=@reconcilekit/source bench/scale.ts
import { memoryStorage } from '@reconcilekit/storage'
import { Widget } from '@reconcilekit/storage/testing'

async function microsecondsEach(count: number, work: () => Promise<void>): Promise<number> {
  const start = process.cpuUsage()
  await work()
  const { user, system } = process.cpuUsage(start)
  return Math.round((user + system) / count)
}

for (const objects of [15_000, 150_000]) {
  const storage = memoryStorage()
  const draft = { metadata: { namespace: 'default', generateName: 'a-' }, spec: { text: 'x'.repeat(500) } }
  const createUs = await microsecondsEach(objects, async () => {
    for (let index = 0; index < objects; index++) await storage.create(Widget, draft)
  })
  const pagedListUs = await microsecondsEach(objects, async () => {
    let token: string | undefined
    do token = (await storage.list(Widget, { limit: 500, continue: token })).continue
    while (token)
  })
  console.log(JSON.stringify({ objects, createUs, pagedListUs }))
}
