import { startEtcd } from '@reconcilekit/test-servers'
import { expect, it, onTestFinished } from 'vitest'
import { expectStateKept } from '../test/durable.ts'
import { program } from '../test/program.ts'

async function start(options) {
  const etcd = await startEtcd(options)
  onTestFinished(() => etcd.stop())
  return { ...etcd, host: new URL(etcd.endpoints[0]).host }
}

it('finds its state in etcd on a second run, and rewrites nothing', async () => {
  await expectStateKept(`etcd://${(await start()).host}`)
})

it('does so with TLS, a password and several hosts, and never shows the password', async () => {
  const { host, tls, auth } = await start({ tls: 'mutual', auth: true })
  const files = `ca=${tls.caFile}&cert=${tls.certFile}&key=${tls.keyFile}`
  const url = (password) => `etcds://root:${password}@${host},${host}/endpoints?${files}`
  await expectStateKept(url(auth.password))
  const args = ['--store', url('hunter2'), '--once', '--log-level', 'debug']
  const { code, stderr } = await program(args).ended
  expect([code, stderr]).toEqual([1, expect.stringMatching(/authentication failed/)])
  expect(stderr).not.toContain('hunter2')
})
