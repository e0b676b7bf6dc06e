import { modify } from '@reconcilekit/core'

export const ref = (name) => ({ namespace: 'default', name })

export const service = (name, spec = {}, metadata = {}) => ({
  metadata: { ...ref(name), ...metadata },
  spec: { type: 'LoadBalancer', ports: [{ port: 80, nodePort: 30080 }], ...spec },
})

export const node = (name, address = '127.0.0.11') => ({
  metadata: { name },
  spec: {},
  status: { addresses: [{ type: 'InternalIP', address }] },
})

/** `change` edits the object in place. */
export const edit = ({ storage }, kind, name, change) =>
  modify(storage, kind, kind.namespaced ? ref(name) : { name }, (object) => (change(object), object))
