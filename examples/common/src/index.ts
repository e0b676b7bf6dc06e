export { parseLease } from './lease.ts'
export { main, UsageError, withoutEquals } from './main.ts'
export { parseStore, type Store, storeForms } from './store.ts'
