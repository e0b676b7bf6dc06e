import { execFile } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { onTestFinished, vi } from 'vitest'

export const pathOf = (file) => fileURLToPath(new URL(`../${file}`, import.meta.url))

export const eventually = (check) => vi.waitFor(check, { timeout: 45_000, interval: 100 })

/** Runs an entry of the example. Without a `kubeconfig` it can find no cluster. */
export function program(entry, args = [], kubeconfig = pathOf('test/no-such-kubeconfig')) {
  const { promise: ended, resolve } = Promise.withResolvers()
  const command = ['--conditions=@reconcilekit/source', pathOf(`src/${entry}.ts`), ...args]
  const child = execFile(process.execPath, command, { env: { KUBECONFIG: kubeconfig } }, (_, stdout, stderr) =>
    resolve({ code: child.exitCode, stdout, stderr }),
  )
  let log = ''
  child.stderr.on('data', (text) => (log += text))
  onTestFinished(() => void child.kill('SIGKILL'))
  return { ended, log: () => log, stop: (signal = 'SIGTERM') => (child.kill(signal), ended) }
}
