import type { Environment, Storage } from '@reconcilekit/core'
import type { BackendStorage } from '@reconcilekit/storage'
import { UsageError } from './main.ts'

/** The value of `--store`, not yet opened. */
export interface Store {
  /** Such as `memory`. The rest of the URL may hold a password, and is never shown. */
  readonly scheme: string
  /** Every store but Kubernetes can `load`. */
  open(environment?: Partial<Environment>): Promise<Storage | BackendStorage>
}

interface Scheme {
  /** For help and errors. One that ends in a colon is the whole URL. */
  readonly form: string
  /** Imports its adapter, so that a program pays only for the store that it uses. */
  open(url: string, environment: Partial<Environment>): Promise<Storage | BackendStorage>
}

const schemes = new Map<string, Scheme>(
  Object.entries({
    memory: {
      form: 'memory:',
      open: async (_, environment) => (await import('@reconcilekit/storage')).memoryStorage(environment),
    },
    kubernetes: {
      form: 'kubernetes:',
      open: async (_, environment) => (await import('@reconcilekit/storage-kubernetes')).kubernetesStorage(environment),
    },
  } satisfies Record<string, Scheme>),
)

/** The forms that `--store` takes, for `--help`. */
export const storeForms: string = [...new Set(Array.from(schemes.values(), ({ form }) => form))].join(', ')

/** @throws UsageError for an unknown scheme. */
export function parseStore(url: string): Store {
  const [, name = '', rest] = /^([a-z][a-z0-9+]*)(?::(.*))?$/is.exec(url) ?? []
  const scheme = name.toLowerCase()
  const known = schemes.get(scheme)
  if (!known) throw new UsageError(`--store takes one of ${storeForms}${name && `, but its scheme is "${name}"`}`)
  if (known.form.endsWith(':') && rest) throw new UsageError(`--store ${known.form} takes nothing after the colon`)
  return { scheme, open: (environment = {}) => known.open(url, environment) }
}
