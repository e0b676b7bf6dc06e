import { Pod } from '@reconcilekit/endpoints'
import { informer } from '@reconcilekit/informer'
import { kubernetesStorage } from '@reconcilekit/storage-kubernetes'
import { cpuMeter } from '../meters.ts'
import type { Figures } from '../workload.ts'
import { checkPods, type Connection } from './replayed.ts'

export default async function (connection: Connection): Promise<Figures> {
  const pods = informer(Pod, { storage: await kubernetesStorage({ kubeconfig: connection.kubeconfig }) })
  let left = connection.events
  const heardAll = new Promise<void>((resolve) => pods.on('update', () => --left === 0 && resolve()))
  void pods.run(new AbortController().signal)
  await pods.synced()

  const cpu = cpuMeter()
  await heardAll
  const eventMicroseconds = (cpu() * 1e6) / connection.events
  checkPods(connection, pods.list())
  return { eventMicroseconds }
}
