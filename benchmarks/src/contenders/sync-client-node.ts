import { CoreV1Api, KubeConfig, makeInformer } from '@kubernetes/client-node'
import type { Figures } from '../workload.ts'
import { type Connection, measureSync } from './replayed.ts'

export default function (connection: Connection): Promise<Figures> {
  const config = new KubeConfig()
  config.loadFromFile(connection.kubeconfig)
  const api = config.makeApiClient(CoreV1Api)
  return measureSync(connection, async () => {
    const pods = makeInformer(config, '/api/v1/pods', () => api.listPodForAllNamespaces())
    await pods.start()
    return () => pods.list()
  })
}
