import { expect, it } from 'vitest'
import { service } from '../test/objects.ts'
import { balancerName } from './provider.ts'
import { eligibleNode, exclusionLabel, sameBalancer } from './rules.ts'

const isEligible = (metadata, spec) => !!eligibleNode({ metadata: { name: 'a', ...metadata }, spec })

it('excludes a node whose label has any value but a spelling of false', () => {
  const values = ['', 'true', 'no', 'fALSE', 'false', 'False', 'FALSE', 'f', 'F', '0']
  expect(values.filter((value) => !isEligible({ labels: { [exclusionLabel]: value } }))).toEqual(values.slice(0, 4))
})

it('excludes a node that is being deleted or scaled away, but no other tainted one', () => {
  expect(isEligible({ deletionTimestamp: '2026-01-01T00:00:00Z' })).toBe(false)
  expect(isEligible({}, { taints: [{ key: 'ToBeDeletedByClusterAutoscaler' }] })).toBe(false)
  expect(isEligible({}, { taints: [{ key: 'node-role.kubernetes.io/control-plane' }] })).toBe(true)
})

it.for([
  [{ ports: [{ port: 80, nodePort: 30081 }] }],
  [{ loadBalancerSourceRanges: ['127.0.0.0/8'] }],
  [{ externalIPs: ['127.0.0.2'] }],
  [{ loadBalancerIP: '127.0.0.2' }],
  [{ sessionAffinity: 'ClientIP' }],
  [{ sessionAffinityConfig: { clientIP: { timeoutSeconds: 5 } } }],
  [{ externalTrafficPolicy: 'Local' }],
  [{ healthCheckNodePort: 30000 }],
  [{ ipFamilies: ['IPv4'] }],
  [{}, { annotations: { any: 'thing' } }],
  [{}, { uid: 'another' }],
])('needs another ensure after %j %j', ([spec, metadata]) => {
  expect(sameBalancer(service('web'), service('web', spec, metadata))).toBe(false)
})

it('needs none after a change of labels, selector or finalizers', () => {
  const changed = service(
    'web',
    { selector: { app: 'web' }, externalIPs: null },
    { labels: { a: 'b' }, finalizers: ['a/b'] },
  )
  expect(sameBalancer(service('web'), changed)).toBe(true)
})

it('names a balancer as Kubernetes does', () => {
  const metadata = { uid: '01234567-89ab-cdef-0123-456789abcdef' }
  expect(balancerName({ metadata })).toBe('a0123456789abcdef0123456789abcde')
})
