import { expect, it } from 'vitest'
import { eventually, node } from '../test/node.ts'

const fromSource = (file, ...args) => node(['--conditions=@reconcilekit/source', `src/${file}.ts`, ...args])

it('serves its probes, refuses a taken port, and exits 0 on SIGTERM', async () => {
  const first = fromSource('main', '--listen', '127.0.0.1:0')
  const url = new URL('/readyz', await first.url())
  await eventually(async () => expect((await fetch(url)).status).toBe(200))

  expect(await fromSource('main', '--listen', url.host).ended).toMatchObject({
    code: 1,
    stderr: `website-operator: Cannot listen on ${url.host}: the port is already in use\n`,
  })
  expect((await first.stop()).code).toBe(0)
})

it('says what --listen takes', async () => {
  const { code, stderr } = await fromSource('main', '--listen', '8080').ended
  expect([code, stderr]).toEqual([2, expect.stringContaining('--listen must look like 127.0.0.1:8080')])
})

it('tells its story and ends by itself', async () => {
  const { code, stdout, stderr } = await fromSource('story').ended
  expect([code, stderr]).toEqual([0, ''])
  expect(stdout.match(/(?<=Website: +)[\w=]+/g).join()).toBe('Ready=False,Ready=True,Ready=True,Ready=True,none')
  expect(stdout).toMatch(/Ran after: add of Secret default\/login[^]*reconcile_total.*"success"\} [1-9]/)
  expect(stdout).not.toMatch(/Coffee|undefined/)
})
