import { matchesLabels, parseFieldSelector, parseLabelSelector } from '@reconcilekit/core/adapter'
import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { SelectorIndex } from './selector-index.ts'

const key = fc.constantFrom('a', 'b', 'c', 'constructor')
const value = fc.constantFrom('x', 'y', '')
const term = fc
  .tuple(key, value, value, fc.nat(4))
  .map(([k, v, w, form]) => [`${k}=${v}`, `${k} in (${v},${w})`, `${k}!=${v}`, k, `!${k}`][form])
const namespace = fc.constantFrom('one', 'two', undefined)
const entry = fc.record({ namespace, selector: fc.array(term, { maxLength: 3 }), removed: fc.boolean() })

it('finds every selector that matches, and none that was removed', async () => {
  const property = fc.property(
    fc.array(entry),
    namespace,
    fc.dictionary(key, value),
    (entries, inNamespace, labels) => {
      const index = new SelectorIndex()
      const parsed = entries.map((one) => ({ ...one, requirements: parseLabelSelector(one.selector.join()) }))
      const selectorOf = (one) => ({ namespace: one.namespace, labels: one.requirements, fields: [] })
      for (const one of parsed) index.add(selectorOf(one), one)
      for (const one of parsed) if (one.removed) index.remove(selectorOf(one), one)

      const found = index.candidates(undefined, { metadata: { namespace: inNamespace, labels } })
      const matches = (one) => (one.namespace ?? inNamespace) === inNamespace && matchesLabels(one.requirements, labels)
      expect(new Set([...found].filter(matches))).toEqual(new Set(parsed.filter((one) => !one.removed && matches(one))))
    },
  )
  await fc.assert(property, { seed: 1, numRuns: 500 })
})

it.each([
  ['share a label', (i) => ({ labels: `all=web,team=t${i % 100},z=s${i}` })],
  ['ask only that a label exists', (i) => ({ labels: `all,has-${i}` })],
  ['differ in a field', (i) => ({ labels: 'all=web', fields: `spec.nodeName=node-${i}` })],
])('offers one candidate among 10,000 selectors that %s', (_, filterOf: any) => {
  const index = new SelectorIndex()
  for (let i = 0; i < 10_000; i++) {
    const { labels, fields } = filterOf(i)
    index.add({ namespace: 'default', labels: parseLabelSelector(labels), fields: parseFieldSelector(fields) }, i)
  }
  const labels = { all: 'web', team: 't42', z: 's4242', 'has-4242': '' }
  const pod = { metadata: { namespace: 'default', labels }, spec: { nodeName: 'node-4242' } }
  expect([...index.candidates(undefined, pod)]).toEqual([4242])
})

it('offers the selectors of both versions once each, though the versions share their labels', () => {
  const index = new SelectorIndex()
  for (const fields of ['spec.nodeName=a', 'spec.nodeName=b', 'spec.nodeName=c', '']) {
    const selector = { namespace: 'default', labels: parseLabelSelector('app=web'), fields: parseFieldSelector(fields) }
    index.add(selector, fields)
  }
  const metadata = { namespace: 'default', labels: { app: 'web' } }
  const [before, after] = ['a', 'b'].map((nodeName) => ({ metadata, spec: { nodeName } }))
  expect([...index.candidates(before, after)]).toEqual(['', 'spec.nodeName=a', 'spec.nodeName=b'])
})
