import { startKubernetes } from '@reconcilekit/test-servers'

export const targets = [
  {
    name: 'kubernetes',
    async start() {
      const cluster = await startKubernetes()
      await cluster.installCrd({ apiVersion: 'trials.example.com/v1', kind: 'Order', plural: 'orders' })
      await cluster.createNamespace('trials')
      const module = new URL('../src/index.ts', import.meta.url).href
      return {
        store: { module, factory: 'kubernetesStorage', options: { kubeconfig: cluster.kubeconfig } },
        stop: () => cluster.stop(),
      }
    },
  },
]
