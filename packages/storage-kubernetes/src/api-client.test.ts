import { once } from 'node:events'
import { createServer } from 'node:http'
import { expect, it, onTestFinished } from 'vitest'
import { ConfigMap } from '../test/helpers.ts'
import { kubernetesStorage } from './index.ts'

/** A storage on an HTTP/1.1 server that has every object, and answers a write with what it was sent. */
async function echoing(options = {}) {
  const requests = []
  const server = createServer((request, response) => {
    const { method, url, headers } = request
    requests.push({ method, url, headers })
    if (method === 'GET') response.end(JSON.stringify({ metadata: { name: 'a', uid: 'a-uid' } }))
    else request.pipe(response)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const storage = await kubernetesStorage({ server: { url: `http://127.0.0.1:${server.address().port}` }, ...options })
  onTestFinished(async () => {
    await storage.close()
    await once(server.close(), 'close')
  })
  return { storage, requests }
}

it('sends a header outside ASCII as the same bytes with a body and without', async () => {
  const { storage, requests } = await echoing({ userAgent: 'José' })
  const metadata = { namespace: 'default', name: 'a' }
  await storage.get(ConfigMap, metadata)
  expect((await storage.create(ConfigMap, { metadata, data: { name: 'José' } })).data).toEqual({ name: 'José' })
  expect(requests.map(({ headers }) => headers['user-agent'])).toEqual(['José', 'José'])
})

it('updates the object that was named at the call, even if the draft is then renamed', async () => {
  const { storage, requests } = await echoing()
  const draft = { metadata: { namespace: 'default', name: 'a', resourceVersion: '1' } }
  const updating = storage.update(ConfigMap, draft)
  draft.metadata.name = 'b'
  await updating
  expect(requests.at(-1)).toMatchObject({ method: 'PUT', url: expect.stringContaining('/configmaps/a') })
})
