import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { ConfigMap } from '../test/helpers.ts'
import { normalize, parseSkippingManagedFields } from './wire.ts'

it("skips an object's own managedFields", () => {
  const text = JSON.stringify({ object: { metadata: { managedFields: [{ fieldsV1: { 'k:{"name":"}]"}': {} } }] } } })
  expect(parseSkippingManagedFields(text)).toEqual({ object: { metadata: { managedFields: 0 } } })
})

it('gives the same objects as a whole parse, whatever else is called managedFields', async () => {
  const text = fc.string({
    unit: fc.constantFrom('"', '\\', '[', ']', '}', '"managedFields":[', 'managedFields'),
    maxLength: 4,
  })
  const key = fc.oneof(text, fc.constantFrom('managedFields', 'a"managedFields', 'metadata'))
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(key, tie('value'), { maxKeys: 2 }),
    ),
  }))
  const metadata = fc.record({ managedFields: fc.array(value, { maxLength: 2 }), name: text }, { requiredKeys: [] })
  const property = fc.property(
    fc.array(fc.record({ data: value, metadata, spec: value }), { maxLength: 3 }),
    (items) => {
      const json = JSON.stringify({ items })
      const objectsOf = (parse) => parse(json).items.map((item) => normalize(ConfigMap, item))
      expect(objectsOf(parseSkippingManagedFields)).toEqual(objectsOf(JSON.parse))
    },
  )
  await fc.assert(property, { seed: 1, numRuns: 1000 })
})
