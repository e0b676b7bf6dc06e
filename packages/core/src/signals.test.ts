import { getEventListeners } from 'node:events'
import { expect, it } from 'vitest'
import { onAbort } from './signals.ts'

it('puts one listener on a signal, for as long as anything listens', () => {
  const { signal } = new AbortController()
  for (let round = 0; round < 2; round++) {
    const stops = Array.from({ length: 100 }, () => onAbort(signal, () => {}))
    for (const stop of [...stops.slice(1), ...stops.slice(1)]) stop()
    expect(getEventListeners(signal, 'abort')).toHaveLength(1)
    stops[0]()
    expect(getEventListeners(signal, 'abort')).toHaveLength(0)
  }
})

it('calls listeners in order, once each, but not one that an earlier one has stopped', () => {
  const stopping = new AbortController()
  const calls = []
  onAbort(stopping.signal, () => {
    calls.push('first')
    stopSecond()
    onAbort(stopping.signal, () => calls.push('added meanwhile'))
  })
  const stopSecond = onAbort(stopping.signal, () => calls.push('second'))
  onAbort(stopping.signal, () => calls.push('third'))
  stopping.abort()
  expect(calls).toEqual(['first', 'added meanwhile', 'third'])
  expect(getEventListeners(stopping.signal, 'abort')).toHaveLength(0)
})
