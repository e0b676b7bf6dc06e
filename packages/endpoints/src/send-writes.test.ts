import { ForbiddenError } from '@reconcilekit/core'
import { expect, it } from 'vitest'
import { EndpointSlice, sendWrites } from './index.ts'

const writes = [
  { verb: 'create', object: 'a' },
  { verb: 'update', object: 'b' },
  { verb: 'delete', target: 'c' },
]

function recorder(errors = {}) {
  const sent = []
  const method = (verb) => async (_, subject) => {
    if (errors[verb]) throw errors[verb]
    sent.push(`${verb} ${subject}`)
  }
  return { sent, create: method('create'), update: method('update'), delete: method('delete') }
}

it('sends writes in order', async () => {
  const writer = recorder()
  await sendWrites(writer, EndpointSlice, writes)
  expect(writer.sent).toEqual(['create a', 'update b', 'delete c'])
})

it('stops at the first failure', async () => {
  const writer = recorder({ update: new ForbiddenError('No rights') })
  await expect(sendWrites(writer, EndpointSlice, writes)).rejects.toThrow('No rights')
  expect(writer.sent).toEqual(['create a'])
})

it('gives up without an error in a terminating namespace', async () => {
  const writer = recorder({ create: new ForbiddenError('Going', { reason: 'NamespaceTerminating' }) })
  await sendWrites(writer, EndpointSlice, writes)
  expect(writer.sent).toEqual([])
})
