import { testStorage } from '@reconcilekit/storage/testing'
import { it } from 'vitest'
import { sharedEtcd } from '../test/support.ts'
import { etcdStorage } from './index.ts'

const etcd = sharedEtcd()

testStorage({ test: it, open: () => etcdStorage({ endpoints: etcd.endpoints }), timeoutMs: 100_000 })
