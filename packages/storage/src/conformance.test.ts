import { describe, it } from 'vitest'
import { backendStorage, memoryBackend, memoryStorage } from './index.ts'
import { testStorage } from './testing/index.ts'

describe('memoryStorage', () => {
  testStorage({ test: it, open: memoryStorage })
})

describe('one backend shared by all tests, with automatic compaction', () => {
  const backend = memoryBackend()
  testStorage({ test: it, open: () => backendStorage(backend) })
})
