import { expect, it } from 'vitest'
import { expectStateKept } from '../test/durable.ts'
import { program } from '../test/program.ts'

it('finds its state in SQLite on a second run, and rewrites nothing', async () => {
  // Tests have a temporary home folder.
  await expectStateKept(`sqlite:${process.env.HOME}/my state.db`, 'sqlite:~/my state.db')
})

it.each(['sqlite:', 'sqlite:///state.db'])('asks for a plain path instead of %s', async (url) => {
  const { code, stderr } = await program(['--store', url, '--once']).ended
  expect([code, stderr]).toEqual([2, expect.stringContaining('takes a plain path')])
})
