import { controller } from '@reconcilekit/controller'
import { modify } from '@reconcilekit/core'
import { Copy, ref, Source, valued } from './kinds.ts'

/** Keeps a Copy of each Source. `options` replace parts of it. */
export const copier = (options = {}) =>
  controller({
    name: 'copier',
    for: Source,
    writes: [Copy],
    async reconcile({ metadata: { name }, spec }, ctx) {
      await ctx.apply(Copy, { metadata: { name }, spec })
    },
    ...options,
  })

export const setValue =
  (value, name = 'a') =>
  ({ storage }) =>
    modify(storage, Source, ref(name), (source) => ({ ...source, spec: { value } }))

/** A Source that changes and changes back. */
export const flipFlop = {
  setup: ({ seed }) => seed(Source, valued('on')),
  steps: { 'turn off': setValue('off'), 'turn on again': setValue('on') },
}
