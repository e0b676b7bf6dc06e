import type { Storage, Stored } from '@reconcilekit/core'
import type * as core from 'kubernetes-types/core/v1.js'
import type * as discovery from 'kubernetes-types/discovery/v1.js'
import { expectTypeOf, it } from 'vitest'
import { Endpoints, type EndpointSlice, type Node, type PlannedWrite, type Pod, type Service } from './index.ts'

type OrStored<T> = T | Stored<T>

it('objects typed by kubernetes-types fit', () => {
  expectTypeOf<OrStored<core.Service>>().toExtend<Service>()
  expectTypeOf<OrStored<core.Pod>>().toExtend<Pod>()
  expectTypeOf<OrStored<core.Node>>().toExtend<Node>()
  expectTypeOf<OrStored<core.Endpoints>>().toExtend<Endpoints>()
  expectTypeOf<OrStored<discovery.EndpointSlice>>().toExtend<EndpointSlice>()
  expectTypeOf<Stored<Pod>>().toExtend<Pod>()
})

it('a Storage takes a planned write', async () => {
  const storage = {} as Storage
  const write = {} as PlannedWrite<Endpoints>
  if (write.verb === 'delete') await storage.delete(Endpoints, write.target)
  else await storage[write.verb](Endpoints, write.object)
})
