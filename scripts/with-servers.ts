// Runs a command with KUBEBUILDER_ASSETS naming a folder of server programs, installed from conda-forge if it is unset.
// Usage: node scripts/with-servers.ts COMMAND...
import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { tmpdir, userInfo } from 'node:os'
import { join } from 'node:path'

const packages = ['kubernetes-server=1.34.3', 'kubernetes-client=1.34.3', 'etcd=3.4.16', 'postgresql=18']

function install(): string {
  // Not in the checkout: PostgreSQL refuses to run as root, and another user may be unable to enter root's folders.
  const folder = join(tmpdir(), `reconcilekit-servers-${userInfo().uid}`)
  mkdirSync(folder, { recursive: true, mode: 0o755 })
  if (statSync(folder).uid !== userInfo().uid) throw new Error(`${folder} belongs to another user`)

  const prefix = join(folder, 'env')
  const receipt = join(prefix, 'installed')
  if (!existsSync(receipt) || readFileSync(receipt, 'utf8') !== packages.join(' ')) {
    console.error(`Installing ${packages.join(', ')} into ${prefix}`)
    const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels', '-c', 'conda-forge']
    const { status, error } = spawnSync('micromamba', [...args, ...packages], { stdio: ['ignore', 2, 2] })
    if (status !== 0) {
      const advice = 'Install micromamba, or set KUBEBUILDER_ASSETS to a folder that holds the programs.'
      throw new Error(`Could not install the test servers. ${advice}`, { cause: error })
    }
    writeFileSync(receipt, packages.join(' '))
  }
  return join(prefix, 'bin')
}

const [command, ...args] = process.argv.slice(2)
if (!command) throw new Error('Name a command to run')
const env = { ...process.env, KUBEBUILDER_ASSETS: process.env.KUBEBUILDER_ASSETS || install() }
const { status, error } = spawnSync(command, args, { env, stdio: 'inherit' })
if (error) throw error
process.exitCode = status ?? 1
