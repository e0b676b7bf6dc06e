import { diffEndpoints, diffSlices, Endpoints, EndpointSlice, labelKeys } from '@reconcilekit/endpoints'

export const node = (name, zone) => ({ metadata: { name, labels: zone && { [labelKeys.zone]: zone } } })

export const service = (namespace, name = 'web') => ({
  metadata: { namespace, name },
  spec: { selector: { app: name }, ports: [{ port: 80 }] },
})

export const podStatus = (n, ready = true, lastTransitionTime) => ({
  phase: 'Running',
  podIP: `10.0.0.${n}`,
  podIPs: [{ ip: `10.0.0.${n}` }],
  conditions: [{ type: 'Ready', status: ready ? 'True' : 'False', lastTransitionTime }],
})

export const pod = (namespace, n, app = 'web') => ({
  metadata: { namespace, name: `${app}-${n}`, labels: { app } },
  spec: { nodeName: 'node-a', terminationGracePeriodSeconds: 0, containers: [{ name: 'main', image: 'none' }] },
  status: podStatus(n),
})

/** The last numbers of a Service's addresses, such as `1 !2` when .2 is not ready. It shows any disagreement. */
export async function published(storage, namespace, name = 'web') {
  const endpoints = await storage.get(Endpoints, { namespace, name })
  const { items } = await storage.list(EndpointSlice, { namespace, labels: `${labelKeys.serviceName}=${name}` })
  const brief = ({ added }) => added.map(({ ip, ready }) => `${ready ? '' : '!'}${ip.split('.')[3]}`).join(' ')
  const first = endpoints ? brief(diffEndpoints(undefined, endpoints)) : 'absent'
  const second = items.map((slice) => brief(diffSlices([], [slice]))).join(' | ') || (items.length ? '' : 'absent')
  return first === second ? first : `Endpoints ${first}, slices ${second}`
}
