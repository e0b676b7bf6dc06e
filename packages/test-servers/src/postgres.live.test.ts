import { afterAll, beforeAll, expect, it } from 'vitest'
import { isRunning } from '../test/processes.ts'
import { startPostgres } from './index.ts'

let postgres
beforeAll(async () => {
  postgres = await startPostgres({ settings: { max_connections: 17 } })
  await postgres.sql('create table notes (note text)')
})
afterAll(() => postgres.stop())

it('applies settings', async () => {
  expect(await postgres.sql('show max_connections')).toBe('17')
})

it.each(['immediate', 'SIGKILL'])('keeps a commit across a crash by %s', async (how) => {
  await postgres.sql(`truncate notes; insert into notes values ('${how}')`)
  await postgres.crash(how)
  expect(isRunning(postgres.pid)).toBe(false)
  await postgres.restart()
  expect(await postgres.sql('table notes')).toBe(how)
})

it('goes back to a backup', async () => {
  await postgres.sql(`truncate notes; insert into notes values ('old')`)
  const backup = await postgres.backup()
  await postgres.sql(`update notes set note = 'new'`)
  await postgres.restore(backup)
  expect(await postgres.sql('table notes')).toBe('old')
})

it('reports a bad setting from the log', async () => {
  await expect(startPostgres({ settings: { no_such_thing: 1 } })).rejects.toThrow(/did not start.*no_such_thing/s)
})
