import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { onTestFinished } from 'vitest'

export const pathOf = (file) => fileURLToPath(new URL(`../${file}`, import.meta.url))

/** Starts the example, or another `entry`. Without a `kubeconfig` it can find no cluster. */
export function program(args, { entry = 'src/main.ts', input = '', kubeconfig, finished = onTestFinished } = {}) {
  const flags = entry.startsWith('dist/') ? [] : ['--conditions=@reconcilekit/source']
  const child = spawn(process.execPath, [...flags, pathOf(entry), ...args], {
    env: { HOME: process.env.HOME, KUBECONFIG: kubeconfig ?? pathOf('test/no-such-kubeconfig') },
  })
  finished(() => void child.kill('SIGKILL'))
  const output = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text))
  // It may exit without reading.
  child.stdin.on('error', () => {}).end(input)
  const ended = once(child, 'close').then(([code, signal]) => ({ code: code ?? signal, ...output }))
  return { child, output, ended, stop: (signal = 'SIGTERM') => (child.kill(signal), ended) }
}
