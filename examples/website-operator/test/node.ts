import { execFile } from 'node:child_process'
import { expect, onTestFinished, vi } from 'vitest'

export const folder = new URL('..', import.meta.url)

export const eventually = (check) => vi.waitFor(check, { timeout: 50_000, interval: 50 })

/** Runs Node in the example's folder, with no environment but `env`. */
export function node(args, env = {}) {
  const { promise: ended, resolve } = Promise.withResolvers()
  const child = execFile(process.execPath, args, { cwd: folder, env }, (error, stdout, stderr) =>
    resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
  )
  onTestFinished(() => (child.kill('SIGKILL'), ended))
  let log = ''
  child.stderr.on('data', (text) => (log += text))
  const url = () => eventually(() => (expect(log).toMatch(/url=\S+\n/), /url=(\S+)/.exec(log)[1]))
  return { ended, url, stop: () => (child.kill(), ended) }
}
