import { fakeClock, recordingLogger } from '@reconcilekit/core/testing'
import { expect, it } from 'vitest'
import { warningLog } from './warnings.ts'

it('logs a warning that a flood held back, when it comes again later', async () => {
  const [clock, logger] = [fakeClock(), recordingLogger()]
  const log = warningLog({ clock, logger, random: () => 0 })
  const operations = 'abcdef'.split('').map((plural) => ({ what: plural, kind: { group: '', plural }, method: 'POST' }))
  const warned = () => logger.entries.filter(({ level }) => level === 'warn').map(({ fields }) => fields.request)
  for (const operation of operations) log('299 - "unknown field"', operation)
  expect(warned()).toEqual('abcde'.split(''))
  await clock.advance(60_000)
  log('299 - "unknown field"', operations.at(-1))
  expect(warned()).toEqual('abcdef'.split(''))
})
