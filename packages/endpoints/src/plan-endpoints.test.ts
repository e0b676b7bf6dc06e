import { describe, expect, it } from 'vitest'
import { edited, endpointsPlan, pod, pods, reshuffled, service, settledEndpoints, verbs } from '../test/world.ts'
import { annotationKeys, labelKeys, repackSubsets } from './index.ts'

const sizes = ({ subsets }) => subsets.map((s) => [s.addresses?.length ?? 0, s.notReadyAddresses?.length ?? 0])

describe('truncation', () => {
  const named = service({ ports: [{ port: 80, targetPort: 'http' }] })
  const on = (containerPort, ready = true) => ({ ready, ports: [{ name: 'http', containerPort }] })

  it.each([
    ['995 ready and 15 not', [...pods(995, 0, on(80)), ...pods(15, 995, on(80, false))], [[995, 5]]],
    ['1001 ready and 5 not', [...pods(1001, 0, on(80)), ...pods(5, 1001, on(81, false))], [[1000, 0]]],
    [
      'uneven subsets',
      [...pods(1000, 0, on(80)), ...pods(500, 1000, on(81))],
      [
        [667, 0],
        [333, 0],
      ],
    ],
    ['a subset cut to nothing', [...pods(1500, 0, on(80)), pod(1500, on(81))], [[1000, 0]]],
  ])('cuts %s once, whatever the order', (_, all, expected) => {
    const current = settledEndpoints({ service: named, pods: all })
    expect(sizes(current)).toEqual(expected)
    expect(current.metadata.annotations).toEqual({ [annotationKeys.overCapacity]: 'truncated' })
    expect(endpointsPlan({ service: named, pods: all.toReversed(), current: reshuffled(current) }).writes).toEqual([])
  })

  it('keeps the annotation true when the addresses stay the same', () => {
    const full = pods(1000)
    const exact = settledEndpoints({ pods: full })
    const over = settledEndpoints({ pods: [...full, pod(1000, { ready: false })], current: exact })
    expect(over.subsets).toEqual(exact.subsets)
    expect([exact, over, settledEndpoints({ pods: full, current: over })].map((e) => e.metadata.annotations)).toEqual([
      undefined,
      { [annotationKeys.overCapacity]: 'truncated' },
      undefined,
    ])
  })
})

describe('an existing Endpoints', () => {
  const input = { service: service({}, { labels: { team: 'red' } }), pods: [pod(1), pod(2, { ready: false })] }
  const right = settledEndpoints(input)

  it.each([
    ['an extra label', (e) => (e.metadata.labels.extra = 'x')],
    ['no labels', (e) => (e.metadata.labels = null)],
    ['a headless label', (e) => (e.metadata.labels[labelKeys.headless] = '')],
    ['another manager', (e) => (e.metadata.labels[labelKeys.endpointsManagedBy] = 'other')],
    ['an over-capacity mark', (e) => (e.metadata.annotations = { [annotationKeys.overCapacity]: 'truncated' })],
    ['another port', (e) => (e.subsets[0].ports[0].port = 1)],
    ['another node', (e) => (e.subsets[0].addresses[0].nodeName = 'node-b')],
    ['an unready address listed as ready too', (e) => e.subsets[0].addresses.push(e.subsets[0].notReadyAddresses[0])],
    ['malformed subsets', (e) => (e.subsets = [null, { addresses: 'x' }])],
  ])('is repaired after %s', (_, edit) => {
    const repaired = settledEndpoints({ ...input, current: edited(right, edit) })
    expect(repaired).toEqual(edited(right, (e) => (e.metadata.resourceVersion = '2')))
  })

  it("keeps others' metadata, which causes no write, and neither does a target's version", () => {
    const foreign = { annotations: { note: 'x' }, finalizers: ['a.example/b'], future: 1 }
    const current = edited(right, (e) => {
      Object.assign(e.metadata, foreign)
      e.subsets[0].addresses[0].targetRef.resourceVersion = '7'
    })
    expect(endpointsPlan({ ...input, current, triggerTime: '2026-02-02T00:00:00Z' }).writes).toEqual([])
    const emptied = settledEndpoints({ ...input, pods: [], current })
    expect(emptied.metadata).toMatchObject(foreign)
    expect(emptied.subsets).toBeUndefined()
  })

  it.each([undefined, service({ selector: null }), service({ type: 'ExternalName' })])(
    'is deleted only if it is ours, once the Service is %j',
    (service) => {
      const { name, namespace, uid, resourceVersion } = right.metadata
      expect(endpointsPlan({ service, current: right }).writes).toEqual([
        { verb: 'delete', target: { name, namespace, uid, resourceVersion } },
      ])
      expect(verbs(endpointsPlan({ service, current: right, managedBy: 'other' }))).toEqual([])
      const terminating = edited(right, (e) => (e.metadata.deletionTimestamp = '2026-02-02T00:00:00Z'))
      expect(verbs(endpointsPlan({ service, current: terminating }))).toEqual([])
    },
  )

  it('survives the loss of the selector when someone has written addresses into it', () => {
    const current = edited(right, (e) => (e.subsets[0].addresses = [{ ip: '192.0.2.1' }]))
    expect(verbs(endpointsPlan({ service: service({ selector: null }), current }))).toEqual([])
  })
})

it('gives an unscheduled pod no nodeName', () => {
  const { subsets } = settledEndpoints({ pods: [pod(1, { spec: { nodeName: '' } })] })
  expect(Object.keys(subsets[0].addresses[0]).sort()).toEqual(['ip', 'targetRef'])
})

it('repacks by port, sorts IPs as text, and lets not-ready win', () => {
  const [nine, hundred] = [{ ip: '192.0.2.9' }, { ip: '192.0.2.100' }]
  const [a, b, c] = ['a', 'b', 'c'].map((name) => ({ name, port: 80, protocol: 'TCP' }))
  expect(
    repackSubsets([
      { notReadyAddresses: [nine], ports: [c] },
      { addresses: [nine, hundred], ports: [c, b] },
      { addresses: [hundred, nine, nine], ports: [{ name: 'a', port: 80 }] },
      { addresses: null, ports: [{ name: 'd', port: 80 }] },
    ]),
  ).toEqual([
    { addresses: [hundred, nine], ports: [a, b] },
    { addresses: [hundred], notReadyAddresses: [nine], ports: [c] },
  ])
})
