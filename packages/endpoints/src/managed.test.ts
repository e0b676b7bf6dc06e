import { expect, it } from 'vitest'
import { edited, settledEndpoints, settledSlices } from '../test/world.ts'
import { Endpoints, EndpointSlice, labelKeys, managedServiceName } from './index.ts'

const [slice] = settledSlices({ managedBy: 'ours' })

it.each([
  ['an Endpoints', Endpoints, settledEndpoints({ managedBy: 'ours' })],
  ['a slice', EndpointSlice, slice],
])('names the Service of %s only to its manager', (_, kind, { metadata }) => {
  expect(managedServiceName(kind, metadata, 'ours')).toBe('web')
  expect(managedServiceName(kind, metadata, 'theirs')).toBeUndefined()
  expect(managedServiceName(kind, { name: metadata.name }, 'ours')).toBeUndefined()
})

it('names no Service for a slice that has lost that label', () => {
  const { metadata } = edited(slice, (one) => delete one.metadata.labels[labelKeys.serviceName])
  expect(managedServiceName(EndpointSlice, metadata, 'ours')).toBeUndefined()
})
