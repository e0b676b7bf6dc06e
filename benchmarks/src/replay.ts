import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { contender, startNode } from './processes.ts'
import type { Replay } from './replay-server.ts'
import type { Contest, Setting } from './workload.ts'

/** Starts a replay server for each replay, and points each contender, a module in `contenders/`, at its own. */
export async function replayContest(
  setting: Setting,
  entries: Readonly<Record<string, readonly [module: string, replay: Replay]>>,
): Promise<Contest> {
  const { folder } = setting
  const certificate = 'req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=replay'
  const args = [...certificate.split(' '), '-addext', 'subjectAltName=IP:127.0.0.1']
  execFileSync('openssl', args, { cwd: folder, stdio: 'pipe' })

  const replays = [...new Set(Object.values(entries).map(([, replay]) => replay))]
  const program = join(import.meta.dirname, 'replay-server.ts')
  const servers = replays.map((replay) =>
    startNode({ ...setting, profiles: undefined }, [program, JSON.stringify(replay)]),
  )
  const ports = await Promise.all(servers.map((server) => server.answer<number>()))
  const contenders = Object.entries(entries).map(([name, [module, replay]]) => {
    const url = `https://127.0.0.1:${ports[replays.indexOf(replay)]}`
    const kubeconfig = writeKubeconfig(folder, url)
    return [name, contender(setting, module, { ...replay, url, kubeconfig }, { KUBECONFIG: kubeconfig })] as const
  })
  return {
    contenders: Object.fromEntries(contenders),
    stop: () => Promise.all(servers.map((server) => server.stop())),
  }
}

function writeKubeconfig(folder: string, server: string): string {
  const path = join(folder, `kubeconfig-${new URL(server).port}`)
  const name = 'replay'
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [{ name, cluster: { server, 'certificate-authority': join(folder, 'cert.pem') } }],
    users: [{ name, user: { token: 'unchecked' } }],
  }
  writeFileSync(path, JSON.stringify(config))
  return path
}
