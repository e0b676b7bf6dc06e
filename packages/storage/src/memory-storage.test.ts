import { createHook } from 'node:async_hooks'
import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { ExpiredError, modify } from '@reconcilekit/core'
import { fakeClock, seededRandom } from '@reconcilekit/core/testing'
import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { eventsSince, Order, order, ref } from '../test/orders.ts'
import { backendStorage, memoryBackend, memoryStorage } from './index.ts'
import { testStorage } from './testing/index.ts'
import { SortedKeys } from './sorted-keys.ts'

async function generate(options) {
  const storage = memoryStorage({ clock: fakeClock(), ...options })
  for (let i = 0; i < 20; i++) await storage.create(Order, { metadata: { namespace: 'default', generateName: 'a-' } })
  return (await storage.list(Order)).items
}

it('repeats itself exactly for one seed, and only then', async () => {
  expect(await generate({ random: seededRandom(1) })).toEqual(await generate({ random: seededRandom(1) }))
  const runs = [{ random: seededRandom(1) }, { random: seededRandom(2) }, { random: () => 0 }, {}, {}]
  const objects = (await Promise.all(runs.map(generate))).flat()
  expect(new Set(objects.map(({ metadata }) => metadata.uid)).size).toBe(100)
})

it('waits on nothing but promises', async () => {
  const resources = new Set()
  const hook = createHook({ init: (_, type) => resources.add(type) }).enable()
  const storage = memoryStorage({ random: seededRandom(1) })
  await storage.apply(Order, order(), { manager: 'a' })
  await eventsSince(storage, '1')
  await storage.compact()
  await storage.close()
  hook.disable()
  expect([...resources]).toEqual(['PROMISE'])
})

it('expires a watcher that falls behind by more than the history limit', async () => {
  const storage = memoryStorage({ historyLimit: 3 })
  const watch = storage.watch(Order, { after: '1' })
  await watch.next()
  for (const name of ['a', 'b', 'c', 'd']) await storage.create(Order, order(name))
  await expect(watch.next()).rejects.toThrow(ExpiredError)
  expect(await eventsSince(storage, '2')).toHaveLength(3)
})

it('keeps less history of large objects', async () => {
  const backend = memoryBackend()
  const value = 'x'.repeat(2 ** 20)
  for (let i = 0; i < 70; i++) await backend.commit({ key: 'a/a', value, conditions: [] }, {})
  await expect(backend.range({ prefix: 'a/', limit: 1, revision: '3' }, {})).rejects.toThrow(ExpiredError)
  expect((await backend.range({ prefix: 'a/', limit: 1, revision: '10' }, {})).entries).toHaveLength(1)
})

it('carries a quiet watcher past writes to other namespaces', async () => {
  const storage = memoryStorage({ historyLimit: 5 })
  const received = (async () => {
    for await (const event of storage.watch(Order, { namespace: 'quiet', after: '1' })) if (event.object) return event
  })()
  for (let i = 0; i < 100; i++) await storage.create(Order, order(`n${i}`))
  await storage.create(Order, { metadata: { ...ref(), namespace: 'quiet' } })
  expect(await received).toMatchObject({ type: 'add', revision: '102' })
})

it('tells each watcher of its own namespace alone, whichever names are alike', async () => {
  const storage = memoryStorage({ historyLimit: 100 })
  const watches = [undefined, 'a', 'b', 'ab'].map((namespace) => storage.watch(Order, { namespace, after: '1' }))
  await Promise.all(watches.map((watch) => watch.next()))
  const namespaces = ['ab', 'b', 'a']
  for (const namespace of namespaces) await storage.create(Order, { metadata: { ...ref(), namespace } })
  const firsts = await Promise.all(watches.map(async (watch) => (await watch.next()).value.object.metadata.namespace))
  expect(firsts).toEqual(['ab', 'a', 'b', 'ab'])
  await storage.close()
})

it('reads every kept revision as it was', async () => {
  const step = fc.tuple(fc.constantFrom('a/1', 'a/2', 'a/3', 'b/1'), fc.boolean())
  const property = fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 60 }), async (steps) => {
    const backend = memoryBackend({ historyLimit: 6 })
    const model = new Map()
    const snapshots = []
    for (const [index, [key, remove]] of steps.entries()) {
      const value = remove && model.has(key) ? undefined : `v${index}`
      const revision = await backend.commit(
        { key, value, conditions: [{ key, revision: model.get(key)?.revision }] },
        {},
      )
      if (value) model.set(key, { key, value, revision })
      else model.delete(key)
      const entries = ['a/1', 'a/2', 'a/3'].flatMap((wanted) => model.get(wanted) ?? [])
      snapshots.push({ entries, revision, more: false })
      for (const kept of snapshots.slice(-7)) {
        expect(await backend.range({ prefix: 'a/', limit: 3, revision: kept.revision }, {})).toEqual(kept)
      }
    }
  })
  await fc.assert(property, { seed: 1, numRuns: 50 })
})

it('keeps thousands of keys in order as they come and go', () => {
  const random = seededRandom(1)
  const keys = new SortedKeys()
  const all = [...new Set(Array.from({ length: 5000 }, () => String(random())))]
  for (const key of all) keys.add(key)
  const goes = (key) => (key > '0.2' && key < '0.6') || key.endsWith('3')
  for (const key of all.filter(goes)) keys.delete(key)
  for (const start of ['', '0.1', '0.3', '0.9', '1']) {
    expect([...keys.from(start)]).toEqual(
      all.filter((key) => !goes(key) && key >= start).toSorted((a, b) => (a < b ? -1 : 1)),
    )
  }
})

it('keeps the heap flat through create-and-delete cycles, with one live and one stalled watcher', () => {
  const script = fileURLToPath(new URL('../test/churn.ts', import.meta.url))
  const output = execFileSync(process.execPath, ['--expose-gc', '--conditions=@reconcilekit/source', script])
  // That is 25 bytes a cycle, less than one key.
  expect(JSON.parse(output).heapGrowthBytes).toBeLessThan(1_000_000)
})

it.each([
  ['memoryStorage', (options) => memoryStorage(options)],
  ['memoryBackend', (options) => memoryBackend(options)],
  ['backendStorage', (options) => backendStorage(memoryBackend(), options)],
  ['testStorage', (options) => testStorage(options)],
  ['load', (options) => memoryStorage().load(Order, order(), options)],
  ['compact', (options) => memoryStorage().compact(options)],
  ['modify', (options) => modify(memoryStorage(), Order, ref(), (same) => same, options)],
  ['fence', (fence) => memoryStorage().create(Order, order(), { fence })],
])('%s refuses an unknown option', async (name, call) => {
  await expect(async () => call({ history: 1 })).rejects.toThrow(`${name} has no option "history"`)
})
