import { readFileSync } from 'node:fs'
import { parseKey } from '@reconcilekit/core'
import { loadAll } from 'js-yaml'

const { metadata, spec } = loadAll(readFileSync(new URL('../deploy/deployment.yaml', import.meta.url), 'utf8')).at(-1)
const pod = spec.template.spec
const [container] = pod.containers

/** What `deploy/deployment.yaml` runs, and as whom. */
export const deployment = {
  container,
  serviceAccount: { namespace: metadata.namespace, name: pod.serviceAccountName },
  lease: parseKey(container.args.find((arg) => arg.startsWith('--leader-elect=')).split('=')[1]),
}
