import { workqueue } from '@reconcilekit/workqueue'

const pages = new Set(['/home', '/about', '/flaky', '/urgent'])
const stop = new AbortController()

const queue = workqueue({
  concurrency: 1,
  handle(page: string, { failures }): void {
    // A throw is retried, a little later each time.
    if (page === '/flaky' && failures < 2) throw new Error('the renderer is busy')
    console.log(`Rendered ${page}`)
    pages.delete(page)
    if (pages.size === 0) stop.abort()
  },
  onError: (error, page) => console.log(`Will retry ${page}: ${error.message}`),
})

for (const page of pages) queue.add(page)
// A key that is already waiting still runs only once, at its highest priority.
queue.add('/home')
queue.add('/urgent', { priority: 1 })

await queue.run(stop.signal)
