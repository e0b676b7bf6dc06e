import { spawnSync } from 'node:child_process'

/** A zombie counts as gone: nothing may be there to reap it. */
export function isRunning(pid: number): boolean {
  const { stdout, error } = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' })
  if (error) throw error
  return /^\s*[^Z\s]/.test(stdout)
}
