// Installs the workspace, which brings its own Node and pnpm, then runs a command in it. Needs only Node 20 and npm.
// Usage: node scripts/workspace.mjs [--build] [COMMAND...]
//        node scripts/workspace.mjs --example NAME
import { spawnSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'

const root = join(import.meta.dirname, '..')
const env = {
  ...process.env,
  // Node's own folder comes first, since its launcher in .bin passes no signal on.
  PATH: [join(root, 'node_modules/node/bin'), join(root, 'node_modules/.bin'), process.env.PATH].join(delimiter),
  TURBO_TELEMETRY_DISABLED: '1',
  TURBO_NO_UPDATE_NOTIFIER: '1',
}

// Set-up writes to standard error, which leaves standard output to the command.
const setUp = ['ignore', 2, 2]

const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'))

function run([command, ...args], stdio) {
  const { status, error } = spawnSync(command, args, { cwd: root, env, stdio })
  if (error) throw error
  if (status !== 0) process.exit(status ?? 1)
}

const lockfile = readFileSync(join(root, 'pnpm-lock.yaml'), 'utf8')
const installed = join(root, 'node_modules', '.installed-lockfile')
if (!existsSync(installed) || readFileSync(installed, 'utf8') !== lockfile) {
  const { packageManager } = readJson(join(root, 'package.json'))
  const pnpm = (...args) => run(['npx', '--yes', packageManager, ...args], setUp)
  // The root's `prepare` script is for installs from git. Here turbo builds only what is asked for.
  pnpm('install', '--frozen-lockfile', '--ignore-scripts', '--config.confirmModulesPurge=false')
  pnpm('rebuild', 'node')
  writeFileSync(installed, lockfile)
}

const build = (...args) => run(['turbo', 'run', ...args, '--output-logs=errors-only'], setUp)
const [first, ...rest] = process.argv.slice(2)

if (first === '--example') {
  const manifestOf = (name) => join(root, 'examples', name, 'package.json')
  const isRunnable = (name) => existsSync(manifestOf(name)) && readJson(manifestOf(name)).scripts?.start
  const names = readdirSync(join(root, 'examples')).filter(isRunnable)
  if (!names.includes(rest[0])) {
    console.error(`Name an example: ${names.join(', ')}`)
    process.exit(2)
  }
  env.SKIP_DECLARATIONS = '1'
  build('build', `--filter=./examples/${rest[0]}`)
  run(['pnpm', '--silent', '--dir', join('examples', rest[0]), 'start'], 'inherit')
} else {
  if (first === '--build') build('build', 'prepare')
  const command = first === '--build' ? rest : process.argv.slice(2)
  if (command.length > 0) run(command, 'inherit')
}
