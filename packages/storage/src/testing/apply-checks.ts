import assert from 'node:assert/strict'
import { AlreadyExistsError, ConflictError, type ObjectMeta } from '@reconcilekit/core'
import { Widget } from './kinds.ts'
import { type Checks, refused, type StoredWidget, type Trial } from './trial.ts'

interface Extras extends ObjectMeta {
  readonly force?: boolean
  readonly ifAbsent?: boolean
}

function apply(t: Trial, manager: string, spec?: Record<string, unknown>, extras: Extras = {}): Promise<StoredWidget> {
  const { force, ifAbsent, ...metadata } = extras
  return t.storage.apply(Widget, t.draft('a', spec, metadata), { manager, force, ifAbsent })
}

export const applyChecks: Checks = {
  async 'apply creates an object, and applying the same again writes nothing'(t) {
    const draft = { ...t.draft('a', { size: 1, list: [1, 2] }), status: { phase: 'Given' } }
    const created = await t.storage.apply(Widget, draft, { manager: 'one' })
    assert.deepEqual([created.spec, created.status, created.metadata.generation], [draft.spec, undefined, 1])
    const ready = await t.storage.updateStatus(Widget, { ...created, status: { phase: 'Ready' } })
    assert.deepEqual(await t.storage.apply(Widget, draft, { manager: 'one' }), ready)
  },

  async "apply removes the fields that its manager no longer sets, and keeps others' fields"(t) {
    await apply(t, 'one', { keep: 1, drop: 1, group: { drop: 1 } }, { labels: { 'example.com/one': 'x' } })
    await t.update((await t.get('a'))!, { keep: 1, drop: 1, group: { drop: 1 }, updated: 1 })
    await apply(t, 'two', { other: 1 }, { labels: { 'example.com/two': 'x' } })
    const { spec, metadata } = await apply(t, 'one', { keep: 2 })
    assert.deepEqual([spec, metadata.labels], [{ keep: 2, updated: 1, other: 1 }, { 'example.com/two': 'x' }])
  },

  async 'apply tells a key with a dot or slash from a path'(t) {
    await apply(t, 'one', { 'a.b': 1, 'a/b': 1, 'a~1b': 1, keep: 1 })
    await apply(t, 'two', { a: { b: 2 } })
    assert.deepEqual((await apply(t, 'one', { 'a~1b': 1, keep: 1 })).spec, { 'a~1b': 1, keep: 1, a: { b: 2 } })
  },

  async "apply needs force to change another manager's field, and then owns it"(t) {
    const first = await apply(t, 'one', { size: 1, keep: 1 })
    await refused("Applying over another manager's field", ConflictError, apply(t, 'two', { size: 2 }))
    assert.deepEqual(await t.get('a'), first)
    await apply(t, 'two', { size: 2 }, { force: true })
    await refused('Applying a field that was taken over', ConflictError, apply(t, 'one', { size: 1, keep: 1 }))
    assert.deepEqual((await apply(t, 'one', { keep: 1 })).spec, { size: 2, keep: 1 })
  },

  async 'apply needs force to change a field that create or update set'(t) {
    await t.create('a', { size: 1, shared: 1 })
    await refused('Applying over a created field', ConflictError, apply(t, 'one', { size: 2 }))
    const forced = await apply(t, 'one', { size: 2, shared: 1 }, { force: true })
    await t.update(forced, { size: 3, shared: 1 })
    await refused('Applying over an updated field', ConflictError, apply(t, 'one', { size: 2, shared: 1 }))
    assert.deepEqual((await apply(t, 'one', { own: 1 })).spec, { size: 3, shared: 1, own: 1 })
  },

  async 'a field that two managers set stays until both drop it'(t) {
    await apply(t, 'one', { shared: 1, one: 1 })
    await apply(t, 'two', { shared: 1, two: 1 })
    await refused('Changing a shared field', ConflictError, apply(t, 'one', { shared: 2, one: 1 }))
    assert.deepEqual((await apply(t, 'one', { one: 1 })).spec, { shared: 1, one: 1, two: 1 })
    assert.deepEqual((await apply(t, 'two', { two: 1 })).spec, { one: 1, two: 1 })
  },

  async 'apply treats a list as one value'(t) {
    await apply(t, 'one', { ports: [{ name: 'http' }, { name: 'dns' }] })
    assert.deepEqual((await apply(t, 'one', { ports: [{ name: 'dns' }] })).spec, { ports: [{ name: 'dns' }] })
    await refused("Applying over another manager's list", ConflictError, apply(t, 'two', { ports: [{ name: 'ssh' }] }))
  },

  async 'apply merges finalizers by name and owners by uid'(t) {
    const marks = (name: string): ObjectMeta => ({
      finalizers: [`example.com/${name}`],
      ownerReferences: [{ apiVersion: 'example.com/v1', kind: 'Owner', name, uid: `uid-${name}` }],
    })
    await apply(t, 'one', { size: 1 }, marks('one'))
    const { metadata: both } = await apply(t, 'two', undefined, marks('two'))
    assert.deepEqual(both.finalizers?.toSorted(), ['example.com/one', 'example.com/two'])
    assert.deepEqual(both.ownerReferences?.map(({ uid }) => uid).toSorted(), ['uid-one', 'uid-two'])
    const { finalizers, ownerReferences } = (await apply(t, 'one', { size: 1 })).metadata
    assert.deepEqual({ finalizers, ownerReferences }, marks('two'))
  },

  async 'an apply that drops the last finalizer of a terminating object deletes it'(t) {
    const { uid } = (await apply(t, 'one', { size: 1 }, { finalizers: ['example.com/one'] })).metadata
    await t.delete('a')
    await apply(t, 'one', { size: 1 }, { uid })
    assert.equal(await t.get('a'), undefined)
  },

  async 'apply with ifAbsent only creates, and owns what it set'(t) {
    await apply(t, 'one', { keep: 1, drop: 1 }, { ifAbsent: true })
    await refused('A second ifAbsent', AlreadyExistsError, apply(t, 'one', { keep: 2 }, { ifAbsent: true }))
    assert.deepEqual((await apply(t, 'one', { keep: 3 })).spec, { keep: 3 })
  },

  async 'apply takes a version or uid as a condition, and with a uid never creates'(t) {
    const { uid, resourceVersion } = (await apply(t, 'one', { size: 1 })).metadata
    await apply(t, 'one', { size: 2 }, { uid, resourceVersion })
    await refused('A stale apply', ConflictError, apply(t, 'one', { size: 3 }, { resourceVersion, force: true }))
    await t.delete('a')
    await refused('Applying to a uid that is gone', ConflictError, apply(t, 'one', { size: 3 }, { uid }))
    const successor = await t.create('a')
    await refused('Applying to an old uid', ConflictError, apply(t, 'one', { size: 3 }, { uid }))
    assert.deepEqual(await t.get('a'), successor)
  },
}
