import { seededRandom } from '@reconcilekit/core/testing'

/** Varied Services, each with candidate pods. `node-gone` is meant not to exist. */
export function generate(namespace, count, seed) {
  const random = seededRandom(seed)
  const pick = (...choices) => choices[Math.floor(random() * choices.length)]
  const some = (list) => list.filter(() => random() < 0.6)

  return Array.from({ length: count }, (_, s) => {
    const name = `svc-${s}`
    const headless = random() < 0.3
    const ipFamilies = pick(['IPv4'], ['IPv4'], ['IPv6'], ['IPv4', 'IPv6'], ['IPv6', 'IPv4'])
    const ports = some([
      { name: 'http', port: 80, targetPort: pick('http', 8080), appProtocol: pick(undefined, 'http') },
      { name: 'dns', port: 53, protocol: 'UDP', targetPort: pick('dns', undefined) },
      { name: 'admin', port: 90, targetPort: 'admin' },
    ])
    const spec = {
      selector: { app: name },
      clusterIP: headless ? 'None' : undefined,
      ports: ports.length > 0 || headless ? ports : [{ port: 443 }],
      ipFamilies,
      ipFamilyPolicy: ipFamilies.length > 1 ? 'RequireDualStack' : 'SingleStack',
      publishNotReadyAddresses: random() < 0.2,
      trafficDistribution: pick(undefined, 'PreferClose', 'PreferSameNode'),
    }
    const pods = Array.from({ length: pick(0, 2, 4, 8) }, (_, p) => {
      const [v4, v6] = [`10.1.${s}.${p + 1}`, `2001:db8:2:${s + 1}::${p + 1}`]
      const ips = pick([v4], [v4, v6], [v4, v6], [v6, v4], [])
      const named = some([
        { name: 'http', containerPort: pick(8080, 8081) },
        { name: 'dns', containerPort: 5353, protocol: 'UDP' },
      ])
      const sidecar = { name: 'side', image: 'none', ports: [{ name: 'admin', containerPort: 9090 }] }
      return {
        metadata: { namespace, name: `${name}-${p}`, labels: { app: pick(name, name, name, 'other') } },
        spec: {
          nodeName: pick('node-a', 'node-a', 'node-b', 'node-bare', 'node-gone'),
          hostname: pick(undefined, `host-${p}`),
          subdomain: pick(name, 'other'),
          containers: [{ name: 'main', image: 'none', ports: named }],
          initContainers: some([{ ...sidecar, restartPolicy: pick('Always', undefined) }]),
        },
        status: {
          phase: pick('Running', 'Running', 'Running', 'Pending', 'Succeeded'),
          podIP: ips[0],
          podIPs: ips.map((ip) => ({ ip })),
          conditions: [{ type: 'Ready', status: pick('True', 'True', 'False') }],
        },
      }
    })
    const service = { metadata: { namespace, name, labels: pick(undefined, { tier: 'front' }) }, spec }
    return { service, pods, terminating: pods.filter(() => random() < 0.2) }
  })
}
