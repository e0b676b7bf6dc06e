import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterEach, beforeEach, expect, it, vi } from 'vitest'
import { isRunning } from '../test/processes.ts'
import { startEtcd, startKubernetes, startPostgres } from './index.ts'
import { inSandbox, Sandbox } from './sandbox.ts'

let assets
beforeEach(() => {
  assets = mkdtempSync(join(tmpdir(), 'assets-'))
  vi.stubEnv('KUBEBUILDER_ASSETS', assets)
})
afterEach(() => {
  vi.unstubAllEnvs()
  rmSync(assets, { recursive: true })
})

function standInForEtcd(script) {
  writeFileSync(join(assets, 'etcd'), `#!/bin/sh\n${script}\n`)
  chmodSync(join(assets, 'etcd'), 0o755)
}

it.each([
  [startEtcd, /Cannot find etcd .* conda-forge etcd/],
  [startKubernetes, /Cannot find kube-apiserver .* conda-forge kubernetes-server/],
  [startPostgres, /Cannot find initdb .* conda-forge postgresql/],
])('says how to install a missing program', async (start, message) => {
  vi.stubEnv('PATH', assets)
  await expect(start()).rejects.toThrow(message)
})

it('reports the log of a server that fails, and leaves no folder', async () => {
  standInForEtcd('echo "disk on fire"; exit 3')
  let folder
  const starting = inSandbox((sandbox) => {
    folder = sandbox.folder
    return sandbox.start('etcd', [], { ready: () => false })
  })
  await expect(starting).rejects.toThrow(/exited with 3.*disk on fire/s)
  expect(existsSync(folder)).toBe(false)
})

it('begins again after losing a port', async () => {
  standInForEtcd('[ "$1" = 1 ] && echo "bind: address already in use" && exit 1; echo up; exec sleep 600')
  let attempts = 0
  const sandbox = await inSandbox(async (attempt) => {
    await attempt.start('etcd', [String(++attempts)], { ready: ({ log }) => log().includes('up') })
    return attempt
  })
  await sandbox.remove()
  expect(attempts).toBe(2)
})

it('removes processes and files on request', async () => {
  standInForEtcd('exec sleep 600')
  const sandbox = new Sandbox()
  const { pid } = await sandbox.start('etcd', [], { ready: () => true })
  expect(isRunning(pid)).toBe(true)
  await sandbox.remove()
  expect([isRunning(pid), existsSync(sandbox.folder)]).toEqual([false, false])
})

it('leaves no process or file behind a test process that is killed', async () => {
  standInForEtcd('exec sleep 600')
  const script = `
    const sandbox = new (await import(${JSON.stringify(new URL('sandbox.ts', import.meta.url))})).Sandbox()
    const { pid } = await sandbox.start('etcd', [], { ready: () => true })
    console.log(JSON.stringify({ pid, folder: sandbox.folder }))`
  const child = spawn(process.execPath, ['--input-type=module', '-e', script], { stdio: ['ignore', 'pipe', 'inherit'] })
  const { pid, folder } = JSON.parse(await once(child.stdout, 'data'))
  expect([isRunning(pid), existsSync(folder)]).toEqual([true, true])
  child.kill('SIGKILL')
  await expect
    .poll(() => [isRunning(pid), existsSync(folder)], { timeout: 30_000, interval: 250 })
    .toEqual([false, false])
})
