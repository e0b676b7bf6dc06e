import type { Sandbox } from './sandbox.ts'

/** The `user` entry of a kubeconfig, such as `{ token }`. */
export type KubeconfigUser = Readonly<Record<string, unknown>>

/** Writes a kubeconfig with one context, named `test`, and returns its path. */
export function writeKubeconfig(sandbox: Sandbox, server: string, ca: string, user: KubeconfigUser): string {
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'test', cluster: { server, 'certificate-authority-data': btoa(ca) } }],
    users: [{ name: 'test', user }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
    'current-context': 'test',
  }
  return sandbox.write('kubeconfig', JSON.stringify(config, undefined, 2))
}
