import { expect, it } from 'vitest'
import { pod, pods, reshuffled, service, settledEndpoints, settledSlices } from '../test/world.ts'
import { diffEndpoints, diffSlices, formatDiff } from './index.ts'

const named = service({ ports: [{ name: 'http', port: 80, targetPort: 'http' }] })
const on = (n, containerPort, options) => pod(n, { ports: [{ name: 'http', containerPort }], ...options })
const before = { service: named, pods: [on(1, 80), on(2, 80), on(3, 80)] }
const after = { service: named, pods: [on(2, 80, { ready: false }), on(3, 81), on(4, 80)] }

it('tells the same four kinds of change from Endpoints and from slices', () => {
  const diff = diffEndpoints(settledEndpoints(before), settledEndpoints(after))
  expect(diffSlices(settledSlices(before), settledSlices(after))).toEqual(diff)
  expect(diff).toMatchObject({
    added: [{ ip: '10.0.0.4', target: 'web-4', ready: true }],
    removed: [{ ip: '10.0.0.1' }],
    readinessChanged: [{ before: { ready: true }, after: { ready: false } }],
    portsChanged: [{ before: { ports: [{ port: 80 }] }, after: { ports: [{ port: 81 }] } }],
  })
  expect(formatDiff(diff).split('\n')).toEqual([
    '+ 10.0.0.4 (web-4) ready on http:80/TCP',
    '- 10.0.0.1 (web-1)',
    '~ 10.0.0.2 (web-2) ready -> not ready',
    '~ 10.0.0.3 (web-3) http:80/TCP -> http:81/TCP',
  ])
})

it('ignores order and packing', () => {
  const endpoints = settledEndpoints(after)
  expect(formatDiff(diffEndpoints(endpoints, reshuffled(endpoints)))).toBe('')
  expect(
    formatDiff(diffSlices(settledSlices({ pods: pods(5) }), settledSlices({ pods: pods(5), maxPerSlice: 2 }))),
  ).toBe('')
})

it('shows a pod that serves while it terminates', () => {
  const leaving = pod(1, { metadata: { deletionTimestamp: '2026-02-02T00:00:00Z' } })
  expect(formatDiff(diffSlices(settledSlices({ pods: [pod(1)] }), settledSlices({ pods: [leaving] })))).toBe(
    '~ 10.0.0.1 (web-1) ready -> not ready (terminating, serving)',
  )
})

it('tells a new pod on an old IP from the old pod', () => {
  const diff = diffEndpoints(
    settledEndpoints({ pods: [pod(1)] }),
    settledEndpoints({ pods: [pod(2, { ips: ['10.0.0.1'] })] }),
  )
  expect(diff).toMatchObject({ added: [{ target: 'web-2' }], removed: [{ target: 'web-1' }] })
})

it('reads absent objects, ports and conditions', () => {
  const line = '+ 192.0.2.1 ready on no ports'
  expect(formatDiff(diffEndpoints(undefined, { subsets: [{ addresses: [{ ip: '192.0.2.1' }] }] }))).toBe(line)
  expect(formatDiff(diffSlices([], [{ addressType: 'IPv4', endpoints: [{ addresses: ['192.0.2.1'] }] }]))).toBe(line)
})
