import { spawnSync } from 'node:child_process'
import { globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

export const root: string = join(import.meta.dirname, '../..')

export interface Manifest {
  readonly name: string
  readonly version: string
  readonly private?: boolean
  readonly exports: Record<string, unknown>
  readonly dependencies?: Record<string, string>
  readonly peerDependencies?: Record<string, string>
  readonly devDependencies?: Record<string, string>
}

export function manifestIn(folder: string): Manifest {
  return JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as Manifest
}

/** The folders of the scoped packages that are published. */
export function publishedFolders(): string[] {
  return globSync(join(root, 'packages/*/package.json'))
    .map((file) => dirname(file))
    .filter((folder) => !manifestIn(folder).private)
}

/** Returns a command's standard output, or throws with all that it printed. */
export function exec(cwd: string, command: string, ...args: string[]): string {
  // What the calling script's npm exports would make this npm act on the repository.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_|VITEST)/.test(name))
  return execWith(Object.fromEntries(inherited), cwd, command, args)
}

/** Runs Node where it can find the test servers, but not this machine's cluster or home folder. */
export function execIsolated(cwd: string, ...args: string[]): string {
  const { PATH, KUBEBUILDER_ASSETS } = process.env
  return execWith({ PATH, KUBEBUILDER_ASSETS, HOME: cwd }, cwd, process.execPath, args)
}

function execWith(env: NodeJS.ProcessEnv, cwd: string, command: string, args: readonly string[]): string {
  const { status, error, stdout, stderr } = spawnSync(command, args, { cwd, env, encoding: 'utf8', timeout: 500_000 })
  if (status === 0) return stdout
  throw new Error(`${command} ${args.join(' ')} failed in ${cwd}\n${stdout}${stderr}`, { cause: error })
}

export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), content)
  }
}

/** Makes an empty project with a newcomer's strict settings, and installs `specs` in it with npm. */
export function newProject(folder: string, specs: readonly string[]): void {
  const compilerOptions = {
    strict: true,
    module: 'nodenext',
    target: 'es2023',
    types: ['node'],
    allowImportingTsExtensions: true,
    noEmit: true,
  }
  writeFiles(folder, { 'package.json': '{ "type": "module" }', 'tsconfig.json': JSON.stringify({ compilerOptions }) })
  exec(folder, 'npm', 'install', '--no-audit', '--no-fund', ...specs)
}

/** Such as `typescript@6.0.3`: the version that this repository develops with. */
export function pinned(...names: string[]): string[] {
  const versions: Record<string, string> = {}
  for (const folder of [...publishedFolders(), root]) Object.assign(versions, manifestIn(folder).devDependencies)
  return names.map((name) => `${name}@${versions[name]}`)
}
