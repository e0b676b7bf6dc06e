import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { eventually, pathOf, program } from '../test/program.ts'
import { ask, freePort, startBackend } from './traffic.ts'

it('tells the story that the README shows, and ends by itself', async () => {
  const { code, stdout, stderr } = await program('story').ended
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' })
  const shown = /```text\n([^]*?)```/.exec(await readFile(pathOf('README.md'), 'utf8'))[1]
  const withoutPorts = (text) => text.replace(/:\d+/g, '').trim()
  expect(withoutPorts(stdout)).toBe(withoutPorts(shown))
})

it('balances the Services of a file until SIGTERM', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'load-balancer-'))
  const a = await startBackend('a', '127.0.0.11')
  const b = await startBackend('b', '127.0.0.12', a.port)
  onTestFinished(() => (a.close(), b.close(), rm(folder, { recursive: true })))
  const port = await freePort()
  const sample = await readFile(pathOf('web.yaml'), 'utf8')
  const file = join(folder, 'web.yaml')
  await writeFile(file, sample.replace('port: 8080, nodePort: 30080', `port: ${port}, nodePort: ${a.port}`))

  const running = program('main', ['-f', file])
  await eventually(() => expect(running.log()).toContain('Listening'))
  expect(await ask(port, 2)).toEqual(['a', 'b'])
  expect((await running.stop()).code).toBe(0)
})

it.for([
  [['--store', 'floppy:'], 2, /--store takes one of/],
  [['--store', 'kubernetes:', '-f', 'web.yaml'], 2, /does not write to Kubernetes/],
  [['-f', 'absent.yaml'], 1, /no such file.*'absent\.yaml/],
  [['-f=absent.yaml'], 1, /no such file.*'absent\.yaml/],
])('refuses %j', async ([args, code, message]) => {
  expect(await program('main', args).ended).toMatchObject({ code, stderr: expect.stringMatching(message) })
})
