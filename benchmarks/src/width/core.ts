import assert from 'node:assert/strict'
import {
  compileFilter,
  jsonEqual,
  keyOf,
  modify,
  mutableCopy,
  parseJson,
  parseKey,
  sleep,
  stringifyJson,
  waitFor,
} from '@reconcilekit/core'
import { fakeClock } from '@reconcilekit/core/testing'
import { parseYaml, stringifyYaml } from '@reconcilekit/core/yaml'
import type { Features } from './feature.ts'
import { App, item, range, storeOf, tenTimes } from './objects.ts'

const items = (n: number) => range(n).map((i) => item(i))

export const coreFeatures: Features = {
  '`compileFilter`: N objects against a set of N values': [
    1000,
    async (n, timed) => {
      const objects = items(n)
      const labels = `id in (${objects.map(({ spec }) => spec.id).join()})`
      const matches = await timed(() => objects.filter(compileFilter({ labels, fields: 'spec.id!=none' })))
      assert.equal(matches.length, n)
    },
  ],
  '`keyOf` and `parseKey`: N keys': [
    10_000,
    async (n, timed) => {
      const refs = range(n).map((i) => ({ namespace: 'default', name: `item-${i}` }))
      assert(await timed(tenTimes(() => refs.every((ref) => parseKey(keyOf(ref)).name === ref.name))))
    },
  ],
  '`stringifyJson`, `parseJson` and `jsonEqual`: N objects with bigints': [
    1000,
    async (n, timed) => {
      const value = items(n).map((object) => ({ ...object, big: 2n ** 60n }))
      assert(await timed(() => jsonEqual(parseJson(stringifyJson(value)), value)))
    },
  ],
  '`mutableCopy`: a list of N objects': [
    1000,
    async (n, timed) => {
      // Not `items`: V8 caches about 1,500 shapes, and any later object with a key of its own costs several times more.
      const value = items(n).map(({ metadata, spec }) => ({ metadata: { ...metadata, labels: { id: spec.id } }, spec }))
      assert.deepEqual(await timed(tenTimes(() => mutableCopy(value))), value)
    },
  ],
  '`stringifyYaml` and `parseYaml`: a map of N keys': [
    300,
    async (n, timed) => {
      const value = Object.fromEntries(range(n).map((i) => [`key-${i}`, `value ${i}`]))
      const [document] = await timed(() => [...parseYaml(stringifyYaml(value))])
      assert.deepEqual(document!.value, value)
    },
  ],
  '`modify`: N changes': [
    200,
    async (n, timed) => {
      const storage = await storeOf(1, App)
      const { metadata } = item(0)
      await timed(async () => {
        for (const count of range(n))
          await modify(storage, App, metadata, (app) => ({ ...app, spec: { ...app.spec, count } }))
      })
      assert.equal((await storage.get(App, metadata))!.spec.count, n - 1)
    },
  ],
  '`waitFor`: N objects in turn, among N': [
    200,
    async (n, timed) => {
      const storage = await storeOf(n, App)
      const { signal } = new AbortController()
      await timed(async () => {
        for (const { metadata } of range(n).map((i) => item(i))) {
          const waiting = waitFor(storage, App, metadata, (app) => !app, { signal })
          await storage.delete(App, metadata)
          assert.equal(await waiting, undefined)
        }
      })
    },
  ],
  '`sleep` on `fakeClock`: N timers': [
    1000,
    async (n, timed) => {
      const clock = fakeClock()
      await timed(() => Promise.all([...range(n).map((i) => sleep(clock, (i * 7919) % n)), clock.advance(n)]))
      assert.equal(clock.timers, 0)
    },
  ],
}
