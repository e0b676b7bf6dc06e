import type { Environment } from '@reconcilekit/core'
import { type BackendStorage, backendStorage } from './backend-storage.ts'
import { memoryBackend, type MemoryBackendOptions } from './memory-backend.ts'

export interface MemoryStorageOptions extends MemoryBackendOptions, Partial<Environment> {}

/** A faithful store in memory. It sets no timer, so with a `clock` and a `random` it is wholly deterministic. */
export function memoryStorage(options: MemoryStorageOptions = {}): BackendStorage {
  return backendStorage(memoryBackend(options), { ...options, historyMs: Infinity })
}
