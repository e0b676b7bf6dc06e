import { Pod } from '@reconcilekit/endpoints'
import { informer } from '@reconcilekit/informer'
import { kubernetesStorage } from '@reconcilekit/storage-kubernetes'
import type { Figures } from '../workload.ts'
import { type Connection, measureSync } from './replayed.ts'

export default async function (connection: Connection): Promise<Figures> {
  const storage = await kubernetesStorage({ kubeconfig: connection.kubeconfig })
  return measureSync(connection, async () => {
    const pods = informer(Pod, { storage })
    void pods.run(new AbortController().signal)
    await pods.synced()
    return () => pods.list()
  })
}
