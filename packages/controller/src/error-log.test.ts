import { fakeClock, recordingLogger } from '@reconcilekit/core/testing'
import { expect, it } from 'vitest'
import { ErrorLog } from './error-log.ts'

it('logs one cause once a minute, so that its repeats hide no other', async () => {
  const [logger, clock] = [recordingLogger(), fakeClock()]
  const log = new ErrorLog(logger, clock)
  for (const cause of 'aaaaaab') log.error(new Error(cause), {}, 'Failed')
  await clock.advance(60_000)
  log.error(new Error('a'), {}, 'Failed')
  expect(logger.problems.map(({ fields }) => `${fields.err.message}${(fields.similar as number) ?? ''}`)).toEqual([
    'a',
    'b5',
    'a',
  ])
})
