import { Agent, request } from 'node:http'
import { json } from 'node:stream/consumers'
import { startEtcd } from '@reconcilekit/test-servers'
import { toBase64 } from '../src/wire.ts'

export function addressOf({ endpoints, auth }) {
  return {
    module: new URL('../src/index.ts', import.meta.url).href,
    factory: 'etcdStorage',
    options: { endpoints, auth },
  }
}

/** One unconditional put through the same gateway, on kept connections. */
function barePuts(endpoint) {
  const agent = new Agent({ keepAlive: true })
  return {
    async write(key, value) {
      const body = JSON.stringify({ key: toBase64(`/bare/${key}`), value: toBase64(value) })
      const response = await new Promise((resolve, reject) => {
        request(`${endpoint}/v3/kv/put`, { method: 'POST', agent }, resolve).on('error', reject).end(body)
      })
      const { header, message } = await json(response)
      if (!header) throw new Error(message)
    },
    close: () => agent.destroy(),
  }
}

export const targets = [
  {
    name: 'etcd',
    async start() {
      const etcd = await startEtcd()
      return { store: addressOf(etcd), bare: barePuts(etcd.endpoints[0]), stop: () => etcd.stop() }
    },
  },
]
