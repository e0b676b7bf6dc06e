import type { Storage } from '@reconcilekit/core'
import { kubernetesStorage } from '@reconcilekit/storage-kubernetes'
import { type Kubernetes, startKubernetes } from '@reconcilekit/test-servers'
import { afterAll, beforeAll } from 'vitest'

/** One kube-apiserver for the tests of a file, and its administrator's storage. Both are set once the tests run. */
export function sharedCluster() {
  const shared = {} as { cluster: Kubernetes; storage: Storage }
  beforeAll(async () => {
    shared.cluster = await startKubernetes()
    shared.storage = await kubernetesStorage({ kubeconfig: shared.cluster.kubeconfig })
  })
  afterAll(async () => {
    await shared.storage?.close()
    await shared.cluster?.stop()
  })
  return shared
}
