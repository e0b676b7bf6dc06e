import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { normaliseEndpoints } from '../test/normalise.ts'
import {
  applyPlan,
  endpointsPlan,
  pod,
  podNames,
  reshuffled,
  service,
  settledEndpoints,
  slicesPlan,
} from '../test/world.ts'
import { diffSlices, formatDiff, trimPod } from './index.ts'

const runs = { seed: 20260101, numRuns: 150 }

const services = fc
  .record({
    ports: fc.subarray([
      { name: 'fixed', port: 80 },
      { name: 'http', port: 81, targetPort: 'http', appProtocol: 'http' },
      { name: 'dns', port: 53, targetPort: 'dns', protocol: 'UDP' },
    ]),
    clusterIP: fc.constantFrom('None', undefined),
    ipFamilies: fc.shuffledSubarray(['IPv4', 'IPv6'], { minLength: 1 }),
    publishNotReadyAddresses: fc.boolean(),
    trafficDistribution: fc.constantFrom(undefined, 'PreferSameZone', 'PreferSameNode'),
  })
  .map((spec) => service(spec))

const podLists = fc
  .uniqueArray(
    fc.record({
      n: fc.integer({ min: 1, max: 30 }),
      ready: fc.boolean(),
      families: fc.subarray(['IPv4', 'IPv6']),
      ports: fc.subarray([
        { name: 'http', containerPort: 8080 },
        { name: 'http', containerPort: 8081 },
        { name: 'dns', containerPort: 53, protocol: 'UDP' },
      ]),
      nodeName: fc.constantFrom('node-a', 'node-b', 'node-bare'),
      phase: fc.constantFrom('Running', 'Running', 'Pending', 'Failed'),
      deletionTimestamp: fc.constantFrom(undefined, undefined, '2026-02-02T00:00:00Z'),
    }),
    { selector: ({ n }) => n, maxLength: 25, size: 'max' },
  )
  .map((list) =>
    list.map(({ n, ready, families, ports, nodeName, phase, deletionTimestamp }) => {
      const ips = families.map((family) => (family === 'IPv4' ? `10.0.0.${n % 20}` : `2001:db8::${n}`))
      return pod(n, { ready, ips, ports, metadata: { deletionTimestamp }, spec: { nodeName }, status: { phase } })
    }),
  )

const histories = fc.array(fc.record({ service: services, pods: podLists }), { minLength: 1, maxLength: 4 })

it('brings Endpoints to rest in one write, at a result that history and order do not affect', async () => {
  await fc.assert(
    fc.property(histories, (history) => {
      let current
      for (const { service, pods } of history) {
        current = settledEndpoints({ service, pods, current })
        const again = { service, pods: pods.map(trimPod).reverse() }
        expect(endpointsPlan({ ...again, current: reshuffled(current) }).writes).toEqual([])
        expect(normaliseEndpoints(current)).toEqual(normaliseEndpoints(settledEndpoints(again)))
      }
    }),
    runs,
  )
})

it('brings slices to rest in one plan, with each pod once in a family and no slice too large', async () => {
  await fc.assert(
    fc.property(histories, fc.integer({ min: 1, max: 6 }), (history, maxPerSlice) => {
      let current = []
      for (const { service, pods } of history) {
        const plan = slicesPlan({ service, pods, current, maxPerSlice })
        const again = { service, pods: pods.map(trimPod).reverse(), maxPerSlice }
        expect(slicesPlan({ ...again, current: current.toReversed() })).toEqual(plan)
        current = applyPlan(current, plan)

        expect(slicesPlan({ ...again, current: reshuffled(current) }).writes).toEqual([])
        expect(formatDiff(diffSlices(current, applyPlan([], slicesPlan(again))))).toBe('')
        expect(new Set(current.map((slice) => slice.addressType))).toEqual(new Set(service.spec.ipFamilies))
        for (const family of service.spec.ipFamilies) {
          const slices = current.filter((slice) => slice.addressType === family)
          const wanted = pods.filter(
            ({ status }) =>
              status.phase !== 'Failed' && status.podIPs.some(({ ip }) => ip.includes(':') === (family === 'IPv6')),
          )
          expect(podNames(slices)).toHaveLength(wanted.length)
          expect(new Set(podNames(slices))).toEqual(new Set(wanted.map(({ metadata }) => metadata.name)))
          expect(Math.max(...slices.map((slice) => slice.endpoints.length))).toBeLessThanOrEqual(maxPerSlice)
          expect(slices.filter((slice) => slice.endpoints.length === 0)).toHaveLength(wanted.length === 0 ? 1 : 0)
        }
      }
    }),
    runs,
  )
})

it('writes at most one slice in a family when one pod comes or goes', async () => {
  await fc.assert(
    fc.property(services, podLists, (service, pods) => {
      for (const [before, after] of [
        [pods, pods.slice(1)],
        [pods.slice(1), pods],
      ]) {
        const current = applyPlan([], slicesPlan({ service, pods: before, maxPerSlice: 3 }))
        const { writes } = slicesPlan({ service, pods: after, current, maxPerSlice: 3 })
        expect(writes.length).toBeLessThanOrEqual(service.spec.ipFamilies.length)
      }
    }),
    runs,
  )
})
