// Five classic bugs. Each scenario takes `isFixed`, and differs from its corrected twin only where that is read.
import { keyOf, parseKey } from '@reconcilekit/core'
import { informer } from '@reconcilekit/informer'
import { workqueue } from '@reconcilekit/workqueue'
import { Cloud } from './cloud.ts'
import { flipFlop, setValue } from './copier.ts'
import { Copy, ref, Source, valued } from './kinds.ts'

/** A controller on the bare primitives, woken by Sources and, with `ownerOfCopy`, by Copies. */
const bare =
  (sync, ownerOfCopy?) =>
  async ({ storage, outside, signal, ...environment }) => {
    const [sources, copies] = [Source, Copy].map((kind) => informer(kind, { storage, ...environment }))
    const handle = (key) => sync({ ref: parseKey(key), sources, copies, storage, outside })
    const queue = workqueue({ handle, ...environment })
    sources.on('change', ({ key }) => queue.add(key))
    if (ownerOfCopy) copies.on('change', ({ object }) => queue.add(keyOf(ownerOfCopy(object))))
    const working = Promise.all([sources.synced(signal), copies.synced(signal)]).then(() => queue.run(signal))
    await Promise.all([sources.run(signal), copies.run(signal), working])
  }

async function syncCopy({ ref, sources, copies, storage }) {
  const [source, copy] = [sources.get(ref), copies.get(ref)]
  if (!source) return copy && storage.delete(Copy, copy.metadata)
  if (!copy) await storage.create(Copy, { metadata: ref, spec: source.spec })
  else if (copy.spec.value !== source.spec.value) await storage.update(Copy, { ...copy, spec: source.spec })
}

const sameName = ({ metadata }) => metadata

/** It compares with a cached Copy that lacks its own last write, and is not woken when that write arrives. */
export const staleCache = (isFixed) => ({
  ...flipFlop,
  setup: async ({ seed }) => {
    await seed(Source, valued('on'))
    await seed(Copy, valued('on'))
  },
  program: bare(syncCopy, isFixed && sameName),
})

/** It creates a second child while the first is on its way to the cache. */
export const duplicateChild = (isFixed) => ({
  ...flipFlop,
  program: bare(async ({ ref: { namespace, name }, copies, storage }) => {
    const labels = { source: name }
    if (copies.list({ namespace, labels: `source=${name}` }).length > 0) return
    const naming = isFixed ? { name: `${name}-child` } : { generateName: `${name}-` }
    await storage.create(Copy, { metadata: { namespace, labels, ...naming }, spec: { value: 'child' } })
  }),
})

/** It takes its finalizer off before it cleans up. A failed clean-up is retried from memory, which a crash loses. */
export const lostCleanUp = (isFixed) => ({
  outside: (environment) => new Cloud(environment),
  setup: ({ seed }) =>
    seed(Source, { ...valued('on'), metadata: { ...ref(), finalizers: ['test.example.com/bucket'] } }),
  steps: { 'turn off': setValue('off'), 'delete the Source': ({ storage }) => storage.delete(Source, ref()) },
  program(host) {
    const owed = new Set()
    return bare(async ({ ref, sources, storage, outside }) => {
      const source = sources.get(ref)
      if (source && !source.metadata.deletionTimestamp) return outside.ensure(ref.name, source.spec.value)
      if (source) {
        owed.add(ref.name)
        if (isFixed) await outside.remove(ref.name)
        await storage.update(Source, { ...source, metadata: { ...source.metadata, finalizers: [] } })
      }
      if (owed.has(ref.name)) await outside.remove(ref.name)
      owed.delete(ref.name)
    })(host)
  },
})

/** It deletes a Copy only on hearing that its Source was deleted. The twin also starts from the Copies. */
export const missedDelete = (isFixed) => ({
  setup: ({ seed }) => seed(Source, valued('on'), valued('on', 'b')),
  steps: { 'delete a': ({ storage }) => storage.delete(Source, ref()) },
  program: bare(async ({ ref, sources, storage }) => {
    // Uncached, so that a stale Copy is not the bug here.
    const copy = await storage.get(Copy, ref)
    await syncCopy({ ref, sources, copies: { get: () => copy }, storage })
  }, isFixed && sameName),
})

/** It answers a failed write by asking to run again at once, so an outage makes it spin. */
export const hotLoop = (isFixed) => ({
  ...flipFlop,
  program: bare(
    (parts) =>
      syncCopy(parts).catch((error) => {
        if (isFixed) throw error
        return { requeueAfterMs: 0 }
      }),
    sameName,
  ),
})
