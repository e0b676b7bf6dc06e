import { modify } from '@reconcilekit/core'
import { Endpoints, EndpointSlice, labelKeys, Node, Pod, Service } from '@reconcilekit/endpoints'
import { normaliseEndpoints, normaliseSlices } from '../../../packages/endpoints/test/normalise.ts'
import { node, pod, podStatus, service } from './objects.ts'

const shop = (name) => ({ namespace: 'shop', name })

/** Changes an object if it is there, since an output may not be yet. */
const edit = ({ storage }, kind, object, change) =>
  object && modify(storage, kind, object.metadata, (current) => (change(current), current))

const setReady =
  (n, ready) =>
  ({ seed, clock }) =>
    seed(Pod, { ...pod('shop', n), status: podStatus(n, ready, new Date(clock.now()).toISOString()) })

const slicesOf = ({ list }, name) =>
  list(EndpointSlice).filter(({ metadata }) => metadata.labels?.[labelKeys.serviceName] === name)

/** Each Service has its last change at a different point, so that no later step covers up a lost one. */
export const endpointsScenario = {
  async setup({ seed }) {
    await seed(Node, node('node-a', 'zone-a'))
    await seed(Service, service('shop'), service('shop', 'api'), service('shop', 'old'))
    await seed(Pod, pod('shop', 1), pod('shop', 2), pod('shop', 3, 'api'))
  },
  steps: {
    'a Service is deleted': ({ storage }) => storage.delete(Service, shop('old')),
    'a pod starts on a node that is not known yet': ({ seed }) =>
      seed(Pod, { ...pod('shop', 4), spec: { ...pod('shop', 4).spec, nodeName: 'node-b' } }),
    'its node joins': ({ seed }) => seed(Node, node('node-b', 'zone-b')),
    async 'a Service is re-created with another port'({ storage, seed }) {
      const api = service('shop', 'api')
      await storage.delete(Service, api.metadata)
      await seed(Service, { ...api, spec: { ...api.spec, ports: [{ port: 8080 }] } })
    },
    'a pod moves to the other Service': (world) =>
      edit(world, Pod, world.get(Pod, shop('web-2')), ({ metadata }) => (metadata.labels.app = 'api')),
    'someone empties an Endpoints': (world) =>
      edit(world, Endpoints, world.get(Endpoints, shop('api')), (endpoints) => (endpoints.subsets = [])),
    async 'someone deletes a slice'(world) {
      for (const { metadata } of slicesOf(world, 'api')) await world.storage.delete(EndpointSlice, metadata)
    },
    'a pod is deleted': ({ storage }) => storage.delete(Pod, shop('web-4')),
    'a pod turns unready': setReady(1, false),
    'and ready again': setReady(1, true),
  },
  invariants: {
    'no address is twice in the slices of one Service': (state) =>
      state.list(Service).every(({ metadata: { name, uid } }) => {
        const own = slicesOf(state, name).filter(({ metadata }) => metadata.ownerReferences[0].uid === uid)
        const addresses = own.flatMap(({ endpoints }) => endpoints.flatMap((one) => one.addresses))
        return new Set(addresses).size === addresses.length
      }),
  },
  // The order of a slice's endpoints, and whether a trigger time is present, rightly depend on history.
  compare: ({ list }) => ({
    ...Object.fromEntries(list(Endpoints).map((one) => [`Endpoints ${one.metadata.name}`, normaliseEndpoints(one)])),
    slices: normaliseSlices(list(EndpointSlice)),
  }),
}
