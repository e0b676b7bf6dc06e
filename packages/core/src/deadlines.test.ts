import { expect, it } from 'vitest'
import { Deadlines } from './deadlines.ts'
import { fakeClock } from './testing/fake-clock.ts'

function start(onExpiry?) {
  const clock = fakeClock()
  const expired = []
  let timers = 0
  const counting = {
    ...clock,
    setTimer(delayMs, callback) {
      let isSet = true
      const end = () => void (isSet && timers--, (isSet = false))
      const cancel = clock.setTimer(delayMs, () => (end(), callback()))
      timers++
      return () => (end(), cancel())
    },
  }
  const startedAt = clock.monotonic()
  const deadlines = new Deadlines(counting, 100, (name: string) => {
    expired.push(`${name} ${clock.monotonic() - startedAt}`)
    onExpiry?.(name)
  })
  return { clock, deadlines, expired, timers: () => timers }
}

it('expires each at its own time on one timer, apart from those that were cancelled', async () => {
  const { clock, deadlines, expired, timers } = start()
  const first = deadlines.start('first')
  await clock.advance(30)
  deadlines.start('second')
  const third = deadlines.start('third')
  await clock.advance(30)
  deadlines.start('fourth')
  for (const deadline of [first, third, third, undefined]) deadlines.cancel(deadline)
  expect([deadlines.subjects(), timers()]).toEqual([['second', 'fourth'], 1])
  await clock.advance(1000)
  expect([expired, timers()]).toEqual([['second 130', 'fourth 160'], 0])
})

it('keeps the time of the others when an expiry starts another', async () => {
  const { clock, deadlines, expired, timers } = start((name) => name === 'first' && deadlines.start('again'))
  deadlines.start('first')
  await clock.advance(10)
  deadlines.start('second')
  await clock.advance(95)
  expect(timers()).toBe(1)
  await clock.advance(1000)
  expect(expired).toEqual(['first 100', 'second 110', 'again 200'])
})

it('holds no timer once it is cleared, and can be used again', async () => {
  const { clock, deadlines, expired, timers } = start()
  const cleared = deadlines.start('cleared')
  deadlines.clear()
  expect(timers()).toBe(0)
  await clock.advance(50)
  deadlines.start('later')
  deadlines.cancel(cleared)
  await clock.advance(1000)
  expect(expired).toEqual(['later 150'])
})
