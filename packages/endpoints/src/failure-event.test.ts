import { AlreadyExistsError, ConflictError, ForbiddenError, NotFoundError } from '@reconcilekit/core'
import { expect, it } from 'vitest'
import { Endpoints, EndpointSlice, failureEvent } from './index.ts'

it.each([
  ['FailedToCreateEndpoint', Endpoints, 'create'],
  ['FailedToUpdateEndpoint', Endpoints, 'update'],
  ['FailedToUpdateEndpointSlices', EndpointSlice, 'create'],
])('reports a refusal as %s', (reason, kind, verb) => {
  const event = failureEvent(kind, [{ verb }], new ForbiddenError('Over quota'))
  expect(event).toEqual({ type: 'Warning', reason, message: 'Over quota' })
})

it.each([ConflictError, AlreadyExistsError, NotFoundError])('does not report a lost race: case %#', (LostRace) => {
  expect(failureEvent(Endpoints, [{ verb: 'update' }], new LostRace('Changed'))).toBeUndefined()
})
