import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { canonicalTime, isEarlier } from './annotations.ts'

const digits = (...values) => fc.constantFrom(...values.map((value) => String(value).padStart(2, '0')))
const time = fc
  .tuple(
    fc.constantFrom('2027', '2028'),
    digits(0, 1, 2, 4, 12, 13),
    digits(0, 1, 28, 29, 30, 31, 32),
    digits(0, 23, 24),
    digits(0, 59, 60),
    fc.constantFrom('', '', '.5', '.45', '.000'),
    fc.constantFrom('Z', 'Z', '+02:00'),
  )
  .map(([year, month, day, hour, second, part, zone]) => `${year}-${month}-${day}T${hour}:00:${second}${part}${zone}`)

it('writes and orders times as Date does', async () => {
  const byDate = (text) => new Date(text).toJSON()?.replace(/\.?0*Z$/, 'Z')
  const property = fc.property(time, time, (a, b) => {
    expect(canonicalTime(a)).toBe(byDate(a))
    if (!byDate(a) || !byDate(b)) return
    expect(isEarlier(byDate(a), byDate(b))).toBe(Date.parse(a) < Date.parse(b))
  })
  await fc.assert(property, { seed: 1, numRuns: 5000 })
  const second = ['00', '00.45', '00.5', '01'].map((seconds) => `2027-01-01T00:00:${seconds}Z`)
  expect(second.toReversed().sort((a, b) => (isEarlier(a, b) ? -1 : 1))).toEqual(second)
})
