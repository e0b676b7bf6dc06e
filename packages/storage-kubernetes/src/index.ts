export type { ServerOptions } from './access/discovery.ts'
export { kubernetesStorage } from './kubernetes-storage.ts'
export type { KubernetesStorageOptions } from './options.ts'
