import { startEtcd, startKubernetes, startPostgres } from '@reconcilekit/test-servers'
import { contender } from '../processes.ts'
import { featureGroups } from '../width/all.ts'
import { figureNames, growthLimit } from '../width/feature.ts'
import { App } from '../width/objects.ts'
import type { Figures, Measure, Setting, Workload } from '../workload.ts'

/** The groups that need a server. */
export const servers: Readonly<Record<string, () => Promise<{ address: string; stop(): Promise<void> }>>> = {
  async postgres() {
    const postgres = await startPostgres()
    return { address: postgres.url, stop: () => postgres.stop() }
  },
  async etcd() {
    const etcd = await startEtcd()
    return { address: etcd.endpoints[0]!, stop: () => etcd.stop() }
  },
  async kubernetes() {
    const cluster = await startKubernetes()
    await cluster.installCrd(App)
    const { url, ca, token } = cluster
    return { address: JSON.stringify({ url, ca, token }), stop: () => cluster.stop() }
  },
}

/**
 * By default the usual size would fit in V8's young generation, where garbage is free, and the larger would not. And a
 * full collection, which is rare and long, would decide the verdict of whichever trial it fell in.
 */
const evenCollections = ['--max-semi-space-size=1', '--no-parallel-scavenge', '--initial-old-space-size=2048']

async function runGroup(setting: Setting, group: string): Promise<Figures> {
  const sizes = Object.entries(featureGroups[group]!).map(([label, [size]]) => [label, setting.size(size)] as const)
  const server = await servers[group]?.()
  try {
    const input = { group, sizes: Object.fromEntries(sizes) }
    return await contender(setting, 'width', input, { SERVER: server?.address }, evenCollections)()
  } finally {
    await server?.stop()
  }
}

export const width: Workload = {
  title: 'CPU of each feature at ten times its usual size',
  measures: Object.entries(featureGroups).flatMap(([group, features]) =>
    Object.entries(features).map(([label, [size]]): Measure => {
      const [usual, tenfold] = figureNames(label)
      return {
        label: `${group}: ${label}`,
        unit: 'ms',
        of: [group, tenfold],
        beside: [group, usual],
        besideLabel: `N = ${size.toLocaleString('en')}`,
        atMost: growthLimit,
      }
    }),
  ),
  start: (setting) => ({
    contenders: Object.fromEntries(Object.keys(featureGroups).map((group) => [group, () => runGroup(setting, group)])),
  }),
}
