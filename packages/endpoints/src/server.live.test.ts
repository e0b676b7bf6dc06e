import { startKubernetes } from '@reconcilekit/test-servers'
import { afterAll, beforeAll, expect, it } from 'vitest'
import { endpointsPlan, pod, pods, service, slicesPlan, verbs } from '../test/world.ts'
import { parseAddress } from './index.ts'

const endpointsPath = '/api/v1/namespaces/default/endpoints'
const slicesPath = '/apis/discovery.k8s.io/v1/namespaces/default/endpointslices'

let cluster
beforeAll(async () => void (cluster = await startKubernetes()))
afterAll(() => cluster?.stop())

async function send(path, { writes }) {
  for (const { verb, object, target } of writes) {
    if (verb === 'create') await cluster.request('POST', path, object)
    else if (verb === 'update') await cluster.request('PUT', `${path}/${object.metadata.name}`, object)
    else await cluster.request('DELETE', `${path}/${target.name}`)
  }
}

it('agrees with the server on which addresses can be endpoints', async () => {
  const v4 = [
    '0.0.0.0',
    '0.0.0.1',
    '127.9.9.9',
    '169.254.0.9',
    '169.255.0.1',
    '224.0.0.9',
    '224.0.1.1',
    '255.255.255.255',
  ]
  const v6 = ['::', '::1', '::2', 'fe80::1', 'febf::1', 'fec0::1', 'ff02::1', 'ff12::1', 'ff05::1', '::ffff:10.0.0.1']
  for (const text of [...v4, ...v6, '2001:0DB8::1:1:1:1:1', '2001:0:0:1:0:0:1:1', '64:ff9b::192.0.2.1', '10.1']) {
    const { ip, problem } = parseAddress(text)
    const addressType = text.includes(':') ? 'IPv6' : 'IPv4'
    const slice = { metadata: { name: 'trial' }, addressType, endpoints: [{ addresses: [ip ?? text] }] }
    const verdict = await cluster.request('POST', `${slicesPath}?dryRun=All`, slice).then(() => 'accepted', String)
    expect(verdict, text).toMatch(problem ? /Invalid value/ : /^accepted$/)
  }
})

it('plans writes that the server takes, and none for what it returns', async () => {
  const name = 'a'.repeat(63)
  const dual = pod(1, { ips: ['10.0.0.1', '2001:DB8::1'], spec: { hostname: 'one', subdomain: name } })
  const bad = [pod(2, { ips: ['127.0.0.1'] }), pod(3, { spec: { nodeName: 'Node A' } })]
  const steps = [
    [{ clusterIP: 'None', ports: null }, [dual, ...bad]],
    [{ ports: [{ port: 80 }], ipFamilies: ['IPv4', 'IPv6'], trafficDistribution: 'PreferSameNode' }, [dual]],
    [{}, [...pods(995), ...pods(15, 995, { ready: false })]],
    [{}, []],
    [{ selector: null }, []],
  ]
  for (const [spec, pods] of steps) {
    const input = { service: service(spec, { name }), pods, triggerTime: '2026-02-02T00:00:00Z' }
    const plan = async () => {
      const endpoints = await cluster.request('GET', `${endpointsPath}?fieldSelector=metadata.name=${name}`)
      const slices = await cluster.request('GET', slicesPath)
      return [endpointsPlan({ ...input, current: endpoints.items[0] }), slicesPlan({ ...input, current: slices.items })]
    }
    const [endpoints, slices] = await plan()
    expect(Math.min(endpoints.writes.length, slices.writes.length)).toBeGreaterThan(0)
    await send(endpointsPath, endpoints)
    await send(slicesPath, slices)
    expect((await plan()).flatMap(verbs)).toEqual([])
  }
})
