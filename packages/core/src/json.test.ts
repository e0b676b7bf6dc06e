import { expect, it } from 'vitest'
import { deepFreeze, jsonEqual } from './index.ts'

it.each([
  [{ a: 1, b: [null] }, { b: [null], a: 1 }, true],
  [{ a: undefined }, {}, true],
  [{ a: null }, {}, false],
  [[], {}, false],
  [[1, 2], [2, 1], false],
  [JSON.parse('{"__proto__":{}}'), {}, false],
])('jsonEqual(%j, %j) is %s both ways', (a, b, expected) => {
  expect([jsonEqual(a, b), jsonEqual(b, a)]).toEqual([expected, expected])
})

it('deepFreeze reaches every depth', () => {
  const frozen: any = deepFreeze({ a: [{ b: 1 }] })
  expect(() => (frozen.a[0].b = 2)).toThrow(TypeError)
})
