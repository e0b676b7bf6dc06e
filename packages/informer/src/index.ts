export type { Cached, Change, Informer, InformerEvents, InformerHealth, InformerOptions } from './api.ts'
export { informer } from './informer.ts'
