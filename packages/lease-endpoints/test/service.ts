import type { Storage } from '@reconcilekit/core'
import { fakeClock, recordingLogger, seededRandom } from '@reconcilekit/core/testing'
import { Endpoints, EndpointSlice } from '@reconcilekit/endpoints'
import { storageLeases } from '@reconcilekit/lease'
import { memoryStorage } from '@reconcilekit/storage'
import { expect } from 'vitest'
import { link } from '../../lease/test/link.ts'
import { processClock } from '../../lease/test/process-clock.ts'
import { leaseEndpoints, type LeaseEndpointsOptions } from '../src/index.ts'

export const ref = { namespace: 'default', name: 'web' }
export const ports = [{ name: 'http', port: 80 }]
export const [A, B, C, D] = ['192.0.2.1', '192.0.2.2', '192.0.2.3', '192.0.2.4']

const ipsOf = ({ subsets }: Endpoints) => subsets?.[0]?.addresses?.map(({ ip }) => ip) ?? []

/** Checks that the Endpoints and the slices both list exactly `ips`. */
export async function expectPublished(storage: Storage, ips: string[], name = ref.name) {
  const { items } = await storage.list(EndpointSlice, { labels: `kubernetes.io/service-name=${name}` })
  expect({
    endpoints: ipsOf((await storage.get(Endpoints, { ...ref, name })) ?? {}),
    slices: items.flatMap(({ endpoints }) => endpoints?.flatMap(({ addresses }) => addresses) ?? []).toSorted(),
  }).toEqual({ endpoints: ips.toSorted(), slices: ips.toSorted() })
}

type ReplicaOptions = Partial<LeaseEndpointsOptions> & { skewMs?: number; mayWatch?: boolean }

/** A store and a fake clock, on which replicas can be started. */
export function service(seed = 1) {
  const clock = fakeClock()
  const random = seededRandom(seed)
  const storage = memoryStorage({ clock, random })

  function replica(address: string, { skewMs, mayWatch, ...options }: ReplicaOptions = {}) {
    const own = { storage: link(storage, { mayWatch }), clock: processClock(clock, skewMs), logger: recordingLogger() }
    return { ...own, ...leaseEndpoints({ ...ref, address, ports, random, ...own, ...options }) }
  }

  async function start(address: string, options?: ReplicaOptions) {
    const member = replica(address, options)
    const stopper = new AbortController()
    const done = member.run(stopper.signal)
    await clock.advance(0)
    const leave = () => (stopper.abort(), done)
    const crash = () => {
      member.storage.state = 'silent'
      stopper.abort()
    }
    return { ...member, leave, crash }
  }

  /** Collects the addresses of every later version of the Endpoints or the slice. */
  async function record() {
    const versions: string[][] = []
    const { revision: after } = await storage.list(Endpoints)
    const follow = async (kind: any, read: (object: any) => string[]) => {
      for await (const event of storage.watch(kind, { after })) if ('object' in event) versions.push(read(event.object))
    }
    void follow(Endpoints, ipsOf)
    void follow(EndpointSlice, ({ endpoints }) => endpoints.flatMap(({ addresses }) => addresses))
    return versions
  }

  const leases = storageLeases({ storage, clock, namespace: ref.namespace, group: ref.name })
  return { clock, random, storage, leases, replica, start, record }
}
