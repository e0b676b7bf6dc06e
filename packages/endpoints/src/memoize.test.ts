import { deepFreeze } from '@reconcilekit/core/internal'
import { seededRandom } from '@reconcilekit/core/testing'
import { expect, it } from 'vitest'
import { applyPlan, edited, endpointsPlan, pod, pods, service, settledSlices, slicesPlan } from '../test/world.ts'
import { triggerTimeTracker, trimPod } from './index.ts'

it('plans from frozen objects that it has seen before exactly as from fresh copies', () => {
  const random = seededRandom(1)
  const below = (bound) => Math.floor(random() * bound)
  const web = deepFreeze(service({ trafficDistribution: 'PreferSameZone' }))
  const [tracker, freshTracker] = [triggerTimeTracker(), triggerTimeTracker()]
  let [all, slices, endpoints, zone] = [pods(12).map(deepFreeze), [], [], 'zone-a']
  const steps = [
    () => {},
    () => (all = all.toSpliced(below(all.length), 1)),
    () => (all = all.toReversed()),
    () => (zone = ['zone-a', 'zone-b', '', undefined][below(4)]),
    () => (slices = slices.toSpliced(below(slices.length), 1)),
    (step) => {
      const twin = edited(slices[below(slices.length)], ({ metadata }) => (metadata.name = `a-twin-${step}`))
      slices = [...slices, deepFreeze(twin)]
    },
    ...Array(4).fill((step) => {
      const n = below(16)
      const since = new Date(Date.UTC(2026, 1, 1, 0, step)).toISOString()
      const changed = deepFreeze(
        pod(n, { ready: random() < 0.5, since, ips: random() < 0.2 ? ['127.0.0.1'] : undefined }),
      )
      const index = all.findIndex(({ metadata }) => metadata.name === changed.metadata.name)
      all = index < 0 ? all.toSpliced(below(all.length), 0, changed) : all.with(index, changed)
    }),
  ]
  for (let step = 0; step < 300; step++) {
    steps[step && below(steps.length)](step)
    const input = { service: web, pods: all, addressPolicy: { allowLoopback: step % 50 > 40 } }
    const fresh = structuredClone(input)
    const options = { maxPerSlice: 3, zoneOf: () => zone }
    const forSlices = slicesPlan({ ...input, ...options, current: slices })
    const forEndpoints = endpointsPlan({ ...input, current: endpoints[0] })
    const [trigger, freshTrigger] = [tracker.observe(web, all), freshTracker.observe(fresh.service, fresh.pods)]
    expect(forSlices).toEqual(slicesPlan({ ...fresh, ...options, current: structuredClone(slices) }))
    expect(forEndpoints).toEqual(endpointsPlan({ ...fresh, current: endpoints[0] }))
    expect(trigger.time).toBe(freshTrigger.time)
    trigger.commit()
    freshTrigger.commit()
    slices = applyPlan(slices, forSlices)
    endpoints = applyPlan(endpoints, forEndpoints)
  }
})

it('reads only the pod that changed', () => {
  const read = new Set()
  const spied = (one) => new Proxy(deepFreeze(one), { get: (_, field) => (read.add(one.metadata.name), one[field]) })
  const [web, all, tracker] = [deepFreeze(service()), pods(20).map(spied), triggerTimeTracker()]
  const plan = (list) => {
    const input = { service: web, pods: list }
    return [list.map(trimPod), tracker.observe(web, list), endpointsPlan(input), slicesPlan(input)]
  }
  plan(all)
  read.clear()
  plan(all.with(7, spied(pod(7, { ready: false }))))
  expect([...read]).toEqual(['web-7'])
})

it('sees a change inside a pod that is frozen only at the top', () => {
  const input = { service: deepFreeze(service()), pods: [Object.freeze(pod(1))] }
  const current = settledSlices(input)
  input.pods[0].status.conditions[0].status = 'False'
  expect(settledSlices({ ...input, current })[0].endpoints[0].conditions.ready).toBe(false)
  expect(trimPod(input.pods[0]).status.conditions[0].status).toBe('False')
})

it("lets no edit of a plan's objects reach the next plan", () => {
  const input = deepFreeze({ service: service(), pods: pods(1) })
  const plans = () => [endpointsPlan(input), slicesPlan(input)].map(({ writes }) => writes[0].object)
  const [endpoints, slice] = plans()
  const expected = structuredClone([endpoints, slice])
  endpoints.subsets[0].addresses[0].targetRef.name = 'edited'
  slice.endpoints[0].conditions.ready = false
  slice.ports[0].port = 1
  expect(plans()).toEqual(expected)
})

it('does not take a gap in the pods for the unfrozen pod that was there before', () => {
  const web = deepFreeze(service())
  endpointsPlan({ service: web, pods: [pod(1)] })
  expect(endpointsPlan({ service: web, pods: [undefined] }).writes[0].object.subsets).toBeUndefined()
})

it('gives a planned object annotations of its own', () => {
  const annotate = (object) => deepFreeze(edited(object, ({ metadata }) => (metadata.annotations = { team: 'a' })))
  const [endpoints, slice] = [endpointsPlan({}), slicesPlan({})].map((plan) => annotate(applyPlan([], plan)[0]))
  const plans = [endpointsPlan({ pods: pods(1), current: endpoints }), slicesPlan({ pods: pods(1), current: [slice] })]
  for (const { writes } of plans) {
    const { annotations } = writes[0].object.metadata
    expect(Object.assign(annotations, { note: 'b' })).toEqual({ team: 'a', note: 'b' })
  }
})
