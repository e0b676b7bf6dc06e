import { ExpiredError } from '@reconcilekit/core'
import { fakeClock, recordingLogger } from '@reconcilekit/core/testing'
import { expect, it } from 'vitest'
import { dump, eventually, failureOf, Note, note, openLeases, openStorage } from '../test/support.ts'
import { ownEtcd, putRaw, record, ref } from '../test/support.ts'

const hasHistory = (etcd, revision) =>
  etcd.request('/v3/kv/range', { key: btoa('any'), revision }).then(
    () => true,
    (error) => (/compacted/.test(error.message) ? false : Promise.reject(error)),
  )

/** Short-lived clients with the default retention, six minutes apart. Returns the first revision written. */
async function writeForAWhile(etcd, options) {
  const clock = fakeClock()
  const revisions = []
  for (let round = 0; round < 3; round++) {
    const storage = openStorage(etcd, { historyMs: undefined, clock, ...options })
    const { metadata } = await storage.create(Note, { metadata: { namespace: 'default', generateName: 'n' } })
    revisions.push(metadata.resourceVersion)
    await storage.close()
    await clock.advance(360_000)
  }
  return revisions[0]
}

it('compacts a cluster that holds only stores and lease groups, and no other unless told to', async () => {
  const etcd = await ownEtcd()
  await openStorage(etcd, { prefix: '/sibling' }).create(Note, note('a'))
  await openLeases(etcd, { prefix: '/reconcilekit/nested' }).renew('a', { ttlMs: 600_000 })
  expect(await hasHistory(etcd, await writeForAWhile(etcd, { compaction: 'never', prefix: '/n' }))).toBe(true)
  expect(await hasHistory(etcd, await writeForAWhile(etcd))).toBe(false)

  const { header } = await putRaw(etcd, '/registry/pods/default/a', 'x')
  const logger = recordingLogger()
  for (const prefix of ['/reconcilekit/', '/', '/registry/']) await writeForAWhile(etcd, { prefix, logger })
  expect(await hasHistory(etcd, header.revision)).toBe(true)
  expect(logger.entries[0].message).toMatch(/other programs may use the cluster/)

  await writeForAWhile(etcd, { compaction: 'always' })
  expect(await hasHistory(etcd, header.revision)).toBe(false)
})

it('sweeps the marks of namespaces that came and went, and then vouches for no older position', async () => {
  const etcd = await ownEtcd()
  const storage = openStorage(etcd, { compaction: 'never' })
  const { revision: after } = await storage.list(Note)
  const paused = storage.watch(Note, { after, namespace: 'quiet' })[Symbol.asyncIterator]()
  await paused.next()
  const visit = async (_, index) => {
    await storage.create(Note, note('a', {}, `n${index}`))
    await storage.delete(Note, ref('a', `n${index}`))
  }
  await Promise.all(Array.from({ length: 230 }, visit))
  await storage.compact()
  expect((await dump(etcd, '/reconcilekit/marks/')).length).toBe(30)
  expect(await failureOf(paused.next())).toBeInstanceOf(ExpiredError)

  const watch = await record(storage)
  const { header } = await putRaw(etcd, '/other', 'x')
  await eventually(() => expect(watch.events.at(-1).revision).toBe(header.revision))
})

it('reports a full quota, keeps what it acknowledged, and goes on after the usual repair', async () => {
  const etcd = await ownEtcd({ quotaBytes: 4 * 2 ** 20 })
  const storage = openStorage(etcd)
  let object = await storage.create(Note, note('a', { step: 0 }))
  const fill = async () => {
    for (let step = 1; ; step++) {
      object = await storage.update(Note, { ...object, spec: { step, padding: 'x'.repeat(100_000) } })
    }
  }
  expect(await failureOf(fill())).toMatchObject({ name: 'UnavailableError', reason: 'NoSpace' })
  expect((await storage.get(Note, ref('a'))).spec.step).toBeGreaterThanOrEqual(object.spec.step)

  await storage.compact()
  await eventually(async () => {
    await etcd.request('/v3/maintenance/defragment')
    expect(Number((await etcd.request('/v3/maintenance/status')).dbSize)).toBeLessThan(2 ** 20)
  })
  const { alarms } = await etcd.request('/v3/maintenance/alarm')
  await etcd.request('/v3/maintenance/alarm', { ...alarms[0], action: 'DEACTIVATE' })
  await storage.delete(Note, ref('a'))
})
