import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import type { Figures, Setting } from './workload.ts'

export interface NodeProcess {
  readonly pid: number
  /** The first message that it sends. Rejects if it exits before. */
  answer<T>(): Promise<T>
  stop(): Promise<void>
}

/**
 * Starts Node with no variable of this machine, able to read only the checkout and the scratch folder. A kubeconfig
 * is not enough: kubernetes-fluent-client looks for the machine's service account token even when it has one.
 */
export function startNode({ folder, profiles }: Setting, args: readonly string[], env: object = {}): NodeProcess {
  const flags = [
    '--permission',
    `--allow-fs-read=${join(import.meta.dirname, '..', '..')}`,
    `--allow-fs-read=${folder}`,
    `--allow-fs-write=${folder}`,
    ...(profiles
      ? ['--allow-inspector', '--cpu-prof', `--cpu-prof-dir=${profiles}`, `--allow-fs-write=${profiles}`]
      : []),
    ...process.execArgv.filter((flag) => flag.startsWith('--conditions=')),
  ]
  const child: ChildProcess = spawn(process.execPath, [...flags, ...args], {
    cwd: folder,
    env: { HOME: folder, ...env },
    stdio: ['ignore', 2, 2, 'ipc'],
  })
  const closed = once(child, 'close')
  return {
    pid: child.pid!,
    answer: <T>() =>
      new Promise<T>((resolve, reject) => {
        child.once('message', (message) => resolve(message as T))
        closed.then(
          ([code, signal]) => reject(new Error(`${args.join(' ').slice(0, 200)} ended with ${signal ?? code}`)),
          reject,
        )
      }),
    async stop() {
      child.kill()
      await closed
    },
  }
}

/** Calls the default export of a module in `contenders/`, in a process of its own. */
export function contender(
  setting: Setting,
  name: string,
  input: object,
  env?: object,
  flags: readonly string[] = [],
): () => Promise<Figures> {
  const args = ['--expose-gc', ...flags, join(import.meta.dirname, 'contend.ts'), name, JSON.stringify(input)]
  return async () => {
    const child = startNode(setting, args, env)
    return child.answer<Figures>().finally(() => child.stop())
  }
}
