import { compileFilter, ExpiredError, keyOf, UnavailableError } from '@reconcilekit/core'
import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { harness, Item, names, silent, throwing } from '../test/harness.ts'

const metadata = fc.record({ namespace: fc.constantFrom('x', 'y'), name: fc.constantFrom('a', 'b', 'c') })
const labels = fc.dictionary(fc.constantFrom('app', 'constructor'), fc.constantFrom('', 'web', 'db'))
const tags = fc.array(fc.constantFrom('p', 'q'), { maxLength: 3 })
const command = fc.oneof(
  { weight: 4, arbitrary: fc.record({ type: fc.constant('write'), metadata, labels, tags }) },
  fc.record({ type: fc.constant('delete'), metadata }),
  fc.record({ type: fc.constant('advance'), ms: fc.constantFrom(100, 1000, 5000) }),
  fc.record({ type: fc.constantFrom('down', 'silent', 'up', 'up', 'expire', 'restore', 'refresh', 'listen') }),
)
const selectors = ['', 'app=web', 'app=', 'app in (web,db,web)', 'app!=db', 'constructor=db,app', '!constructor', null]

/** Rebuilds the cache from events alone, and notes each event that does not follow from those before. */
function replica(items) {
  const objects = new Map()
  const wrong = []
  items.on('change', (change) => {
    const { type, key, object, old, cause } = change
    const sameUid = type !== 'update' || old.metadata.uid === object.metadata.uid
    const needless = type === 'update' && cause !== 'resync' && JSON.stringify(old) === JSON.stringify(object)
    if (objects.get(key) !== old || !sameUid || needless) wrong.push(change)
    if (type === 'delete') objects.delete(key)
    else objects.set(key, object)
  })
  return { objects, wrong }
}

async function check(commands) {
  const h = harness({ historyLimit: 3, pageSize: 2, resyncMs: 7000, indexes: { tag: ({ spec }) => spec.tags } })
  const replicas = [replica(h.items)]
  const refreshes = []
  const down = new UnavailableError('down')
  const setFaults = (list, watch, error) => {
    Object.assign(h.faults, { list, watch })
    h.cut(error)
  }
  await h.start(0)

  for (const { type, metadata, labels, tags, ms = 0 } of commands) {
    const current = metadata && (await h.store().get(Item, metadata))
    if (type === 'write') {
      const draft = { metadata: { ...(current?.metadata ?? metadata), labels: { ...labels } }, spec: { tags } }
      await (current ? h.store().update(Item, draft) : h.store().create(Item, draft))
    } else if (type === 'delete' && current) await h.store().delete(Item, metadata)
    else if (type === 'down') setFaults(throwing(down), throwing(down), down)
    else if (type === 'silent') setFaults(undefined, silent, null)
    else if (type === 'up') setFaults(undefined, undefined, null)
    else if (type === 'expire') h.cut(new ExpiredError('too old'))
    else if (type === 'refresh') refreshes.push(h.items.refresh())
    else if (type === 'listen') replicas.push(replica(h.items))
    else if (type === 'restore') {
      // A restore that has caught up shows only in a list.
      h.restore()
      h.cut(down)
      refreshes.push(h.items.refresh())
    }
    await h.clock.advance(ms)
  }
  setFaults(undefined, undefined, null)
  await h.clock.advance(20_000)
  await Promise.all(refreshes)

  const { items: stored, revision } = await h.store().list(Item)
  expect([h.items.revision, h.items.health().healthy, h.calls.mostOpen]).toEqual([revision, true, 1])
  for (const { objects, wrong } of replicas) {
    expect([objects, wrong]).toEqual([new Map(stored.map((item) => [keyOf(item.metadata), item])), []])
  }
  const sorted = (found) => found.toSorted((a, b) => keyOf(a.metadata).localeCompare(keyOf(b.metadata)))
  expect(sorted(h.items.list())).toEqual(stored)
  for (const filter of selectors.flatMap((labels) => [{ labels }, { labels, namespace: 'x' }])) {
    expect(names(sorted(h.items.list(filter)))).toEqual(names(stored.filter(compileFilter(filter))))
  }
  for (const tag of 'pq') {
    expect(sorted(h.items.byIndex('tag', tag))).toEqual(stored.filter(({ spec }) => spec.tags.includes(tag)))
  }
  await h.stop()
  expect(h.clock.timers).toBe(0)
}

it('matches the store in its cache, indexes and events within 20 s of the last fault, in any history', async () => {
  await fc.assert(fc.asyncProperty(fc.array(command, { maxLength: 40, size: 'max' }), check), { seed: 1, numRuns: 200 })
})
