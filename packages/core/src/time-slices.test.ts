import { expect, it } from 'vitest'
import { systemClock } from './clock.ts'
import { TimeSlices } from './time-slices.ts'

/** Each span is how long the process waits before a step, and then how long it works. Gives the steps that yield. */
async function yieldsIn(spans, knowsIdle = true) {
  let [now, idle] = [0, 0]
  const slices = new TimeSlices({ ...systemClock, monotonic: () => now, idle: knowsIdle ? () => idle : undefined })
  const steps = []
  for (const [step, [waitMs, workMs]] of spans.entries()) {
    idle += waitMs
    now += waitMs + workMs
    if (!slices.step()) continue
    steps.push(step)
    await slices.next()
  }
  return steps
}

const times = (count, span) => Array.from({ length: count }, () => span)

it('yields after every 10 ms of unbroken work', async () => {
  expect(await yieldsIn(times(12, [0, 3]))).toEqual([3, 7, 11])
})

it('never yields between steps that each follow a wait, unless the clock cannot tell', async () => {
  expect(await yieldsIn(times(2000, [20, 3]))).toEqual([])
  expect(await yieldsIn(times(3, [20, 3]), false)).toEqual([0, 1, 2])
})

it('counts the work that is done between a wait and the next step', async () => {
  expect(await yieldsIn([[500, 8], ...times(3, [0, 0.9])])).toEqual([3])
  expect(await yieldsIn([[500, 12]])).toEqual([0])
})
