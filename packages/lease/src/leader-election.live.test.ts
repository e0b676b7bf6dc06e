import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { setTimeout } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { aborted, type Storage } from '@reconcilekit/core'
import { recordingLogger } from '@reconcilekit/core/testing'
import { kubernetesStorage } from '@reconcilekit/storage-kubernetes'
import { type Kubernetes, startKubernetes } from '@reconcilekit/test-servers'
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest'
import { leaderElection, type LeaderElectionOptions, Lease } from './index.ts'

let cluster: Kubernetes
let storage: Storage

beforeAll(async () => {
  cluster = await startKubernetes()
  storage = await kubernetesStorage({ kubeconfig: cluster.kubeconfig })
})

afterAll(async () => {
  await storage?.close()
  await cluster?.stop()
})

function enter(options: LeaderElectionOptions) {
  const logger = recordingLogger()
  const election = leaderElection({ ...options, logger })
  const stopper = new AbortController()
  const done = election.run(stopper.signal, (term) => aborted(term.signal))
  const stop = () => (stopper.abort(), done)
  onTestFinished(stop)
  return { state: () => election.state(), logger, stop }
}

/** A candidate in a process of its own. `lines` has all that it printed, warnings included. */
function spawnCandidate({ namespace, name }: { namespace: string; name: string }) {
  const program = fileURLToPath(new URL('../test/candidate.ts', import.meta.url))
  const args = ['--conditions=@reconcilekit/source', program, cluster.kubeconfig, namespace, name]
  const child = spawn(process.execPath, args)
  onTestFinished(() => void child.kill('SIGKILL'))
  const lines: string[] = []
  for (const input of [child.stdout, child.stderr]) createInterface({ input }).on('line', (line) => lines.push(line))
  return { child, lines, closed: once(child, 'close') }
}

async function secondsUntil(condition: () => unknown): Promise<number> {
  const startedAt = performance.now()
  await vi.waitUntil(condition, { timeout: 45_000, interval: 20 })
  return (performance.now() - startedAt) / 1000
}

it('takes over from kube-controller-manager, and hands back on SIGTERM', { timeout: 240_000 }, async ({ annotate }) => {
  const ref = { namespace: 'kube-system', name: 'kube-controller-manager' }
  const spec = async () => (await storage.get(Lease, ref))?.spec
  const startGo = () => cluster.startControllerManager({ controllers: ['ttl-controller'], leaderElection: true })
  const pastOneDurationMs = 20_000

  const first = await startGo()
  await secondsUntil(async () => (await spec())?.holderIdentity)
  const ours = spawnCandidate(ref)
  await secondsUntil(() => ours.lines.length)
  await setTimeout(pastOneDurationMs)
  expect(ours.lines).toEqual(['campaigning'])
  expect((await spec())!.leaseTransitions).toBe(0)

  await first.kill()
  const takeOver = await secondsUntil(() => ours.lines.includes('term 2'))
  expect(takeOver).toBeGreaterThan(10)
  expect(takeOver).toBeLessThan(20)

  const second = await startGo()
  await setTimeout(pastOneDurationMs)
  expect((await spec())!.leaseTransitions).toBe(1)
  expect(second.log()).not.toMatch(/successfully acquired lease/i)

  ours.child.kill('SIGTERM')
  const handOver = await secondsUntil(async () => (await spec())!.leaseTransitions === 2)
  // client-go looks every 2 to 4.4 s. Without the release it would wait for 13 s or more.
  expect(handOver).toBeLessThan(8)
  await secondsUntil(() => /successfully acquired lease/i.test(second.log()))
  expect(await ours.closed).toEqual([0, null])
  expect(ours.lines).toEqual(['campaigning', 'term 2'])
  await second.kill()
  await annotate(`took over in ${takeOver.toFixed(1)} s, handed over in ${handOver.toFixed(1)} s`)
})

it('needs only get, create and update', async () => {
  const { username, kubeconfig } = await cluster.serviceAccount('default', 'candidate')
  const verbs = ['get', 'create', 'update']
  await cluster.grant(username, [{ apiGroups: ['coordination.k8s.io'], resources: ['leases'], verbs }])
  const limited = await kubernetesStorage({ kubeconfig })
  onTestFinished(() => limited.close())
  const options = { storage: limited, namespace: 'default', name: 'least-rights' }
  const a = enter({ ...options, identity: 'a' })
  await secondsUntil(() => a.state().leading)
  const b = enter(options)
  await secondsUntil(() => b.state().holder === 'a')
  await a.stop()
  expect(await secondsUntil(() => b.state().leading)).toBeLessThan(8)
  expect([...a.logger.problems, ...b.logger.problems]).toEqual([])
})
