import { startPostgres } from '@reconcilekit/test-servers'
import { afterAll, beforeAll, expect, it } from 'vitest'
import { expectStateKept } from '../test/durable.ts'
import { program } from '../test/program.ts'

let server
beforeAll(async () => {
  server = await startPostgres()
})
afterAll(() => server.stop())

it('finds its state in PostgreSQL on a second run, and rewrites nothing', async () => {
  await expectStateKept(server.url, server.url.replace('postgres:', 'postgresql:'))
})

it.each([
  ['hunter2', /password authentication failed/],
  ['hunter2/x', /Percent-encode/],
])('says what is wrong with the password %s, without showing it', async (password, message) => {
  const url = server.url.replace(new URL(server.url).password, password)
  const { code, stderr } = await program(['--store', url, '--once', '--log-level', 'debug']).ended
  expect([code, stderr]).toEqual([1, expect.stringMatching(message)])
  expect(stderr).not.toContain('hunter2')
})
