// Installs the workspace, which brings its own Node and pnpm, then runs a command in it. Needs only Node 20 and npm.
// Usage: node scripts/workspace.mjs [--build[=PACKAGE]] [COMMAND...]
import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'

const root = join(import.meta.dirname, '..')
const env = {
  ...process.env,
  PATH: join(root, 'node_modules', '.bin') + delimiter + process.env.PATH,
  TURBO_TELEMETRY_DISABLED: '1',
  TURBO_NO_UPDATE_NOTIFIER: '1',
}

// Set-up writes to standard error, which leaves standard output to the command.
const setUp = ['ignore', 2, 2]

function run([command, ...args], stdio) {
  const { status, error } = spawnSync(command, args, { cwd: root, env, stdio })
  if (error) throw error
  if (status !== 0) process.exit(status ?? 1)
}

const lockfile = readFileSync(join(root, 'pnpm-lock.yaml'), 'utf8')
const installed = join(root, 'node_modules', '.installed-lockfile')
if (!existsSync(installed) || readFileSync(installed, 'utf8') !== lockfile) {
  const { packageManager } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'))
  run(['npx', '--yes', packageManager, 'install', '--frozen-lockfile', '--config.confirmModulesPurge=false'], setUp)
  writeFileSync(installed, lockfile)
}

const command = process.argv.slice(2)
if (command[0]?.startsWith('--build')) {
  const only = command.shift().split('=')[1]
  run(['turbo', 'run', 'build', '--output-logs=errors-only', ...(only ? [`--filter=${only}`] : [])], setUp)
}
if (command.length > 0) run(command, 'inherit')
