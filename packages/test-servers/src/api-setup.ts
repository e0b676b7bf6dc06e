import { waitFor } from './wait.ts'

/** A `defineKind` result fits. */
export interface CustomKind {
  readonly apiVersion: string
  readonly kind: string
  readonly plural: string
  /** @default true */
  readonly namespaced?: boolean
}

export interface RbacRule {
  readonly apiGroups: readonly string[]
  readonly resources: readonly string[]
  readonly verbs: readonly string[]
}

export interface ApiSetup {
  /**
   * Sends JSON as the administrator, a PATCH as a merge patch, and returns the parsed answer.
   * @throws Error with a `status`, unless that is 2xx.
   */
  request<T = unknown>(this: void, method: string, path: string, body?: unknown): Promise<T>
  /** Does nothing if the namespace exists. */
  createNamespace(name: string): Promise<void>
  /** Defines a kind that keeps any fields and has a status subresource, and waits until it is served. */
  installCrd(kind: CustomKind): Promise<void>
  /** Gives a user rights in all namespaces, and waits until they hold. */
  grant(username: string, rules: readonly RbacRule[]): Promise<void>
}

export function apiSetup(request: ApiSetup['request']): ApiSetup {
  let grants = 0
  return {
    request,
    async createNamespace(name) {
      await request('POST', '/api/v1/namespaces', { metadata: { name } }).catch(ignoreExisting)
    },
    async installCrd({ apiVersion, kind, plural, namespaced = true }) {
      const [group, version] = apiVersion.split('/')
      const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } }
      await request('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
        metadata: { name: `${plural}.${group}` },
        spec: {
          group,
          names: { kind, plural },
          scope: namespaced ? 'Namespaced' : 'Cluster',
          versions: [{ name: version, served: true, storage: true, subresources: { status: {} }, schema }],
        },
      }).catch(ignoreExisting)
      // Version 0 is served by the watch cache, which answers 429 until it is ready.
      await waitFor(`${kind} to be served`, () => request('GET', `/apis/${apiVersion}/${plural}?resourceVersion=0`))
    },
    async grant(username, rules) {
      const rbac = '/apis/rbac.authorization.k8s.io/v1'
      const metadata = { name: `granted-${++grants}` }
      await request('POST', `${rbac}/clusterroles`, { metadata, rules })
      await request('POST', `${rbac}/clusterrolebindings`, {
        metadata,
        roleRef: { kind: 'ClusterRole', name: metadata.name },
        subjects: [{ kind: 'User', name: username }],
      })
      for (const { apiGroups, resources, verbs } of rules) {
        const [resource, subresource] = resources[0]!.split('/')
        const spec = {
          user: username,
          resourceAttributes: { group: apiGroups[0], resource, subresource, verb: verbs[0] },
        }
        await waitFor(`the rights of ${username}`, async () => {
          const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews'
          return (await request<{ status: { allowed: boolean } }>('POST', path, { spec })).status.allowed
        })
      }
    },
  }
}

export function ignoreExisting(error: unknown): void {
  if ((error as { status?: number }).status !== 409) throw error
}
