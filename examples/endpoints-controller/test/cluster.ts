import { modify } from '@reconcilekit/core'
import { Node, Pod, Service } from '@reconcilekit/endpoints'
import { kubernetesStorage } from '@reconcilekit/storage-kubernetes'
import { startKubernetes, startRelay } from '@reconcilekit/test-servers'
import { afterAll, beforeAll, vi } from 'vitest'
import { node, pod, podStatus, published, service } from './objects.ts'

export const eventually = (check, timeout = 30_000) => vi.waitFor(check, { timeout, interval: 100 })

/** One server for a whole file: its `cluster`, and the administrator's `storage`. */
export function sharedCluster() {
  const shared = {}
  beforeAll(async () => {
    shared.cluster = await startKubernetes()
    shared.storage = await kubernetesStorage({ kubeconfig: shared.cluster.kubeconfig })
    await shared.storage.create(Node, node('node-a', 'zone-a'))
  })
  afterAll(async () => {
    await shared.storage?.close()
    await shared.cluster?.stop()
  })
  return shared
}

export async function createPod(storage, { status, ...draft }) {
  return storage.updateStatus(Pod, { ...(await storage.create(Pod, draft)), status })
}

let shops = 0

/** A new namespace with the Service `web` and two ready pods, and a relay of its own. */
export async function openShop({ cluster, storage }, finished) {
  const namespace = `shop-${++shops}`
  const relay = await startRelay(cluster)
  finished(() => relay.stop())
  const shop = {
    namespace,
    relay,
    addPod: (n, app) => createPod(storage, pod(namespace, n, app)),
    deletePod: (n) => storage.delete(Pod, pod(namespace, n).metadata),
    annotatePod: (n, annotations) =>
      modify(storage, Pod, pod(namespace, n).metadata, (one) => ({
        ...one,
        metadata: { ...one.metadata, annotations },
      })),
    async setReady(n, ready, app) {
      const current = await storage.get(Pod, pod(namespace, n, app).metadata)
      await storage.updateStatus(Pod, { ...current, status: podStatus(n, ready) })
    },
    published: (name) => published(storage, namespace, name),
    shows: (expected, name) =>
      eventually(async () => {
        const actual = await shop.published(name)
        if (actual !== expected) throw new Error(`Expected "${expected}" in ${namespace}, but found "${actual}"`)
      }),
  }
  await cluster.createNamespace(namespace)
  await storage.create(Service, service(namespace))
  for (const n of [1, 2]) await shop.addPod(n)
  return shop
}
