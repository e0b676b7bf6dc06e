export type { Change, Informer, InformerEvents, InformerHealth, InformerObject, InformerOptions } from './api.ts'
export { informer } from './informer.ts'
