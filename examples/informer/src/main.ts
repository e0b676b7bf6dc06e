import { defineKind, parseKey } from '@reconcilekit/core'
import { informer } from '@reconcilekit/informer'
import { memoryStorage } from '@reconcilekit/storage'
import { workqueue } from '@reconcilekit/workqueue'

const Page = defineKind<{ title: string }>({ apiVersion: 'example.com/v1', kind: 'Page', plural: 'pages' })
const storage = memoryStorage()
const pages = informer(Page, { storage })

// The queue carries keys, not events: the handler reads whatever is true by the time it runs.
const queue = workqueue({
  handle(key: string): void {
    const page = pages.get(parseKey(key))
    console.log(page ? `Rendered ${key}: ${page.title}` : `Removed ${key}`)
  },
})
pages.on('change', ({ key }) => queue.add(key))

const stop = new AbortController()
const running = Promise.all([pages.run(stop.signal), queue.run(stop.signal)])
const catchUp = (): Promise<void> => pages.refresh().then(() => queue.idle())

const home = await storage.create(Page, { metadata: { namespace: 'site', name: 'home' }, title: 'Hello' })
await catchUp()
await storage.update(Page, { ...home, title: 'Welcome' })
await catchUp()
await storage.delete(Page, { namespace: 'site', name: 'home' })
await catchUp()

stop.abort()
await running
