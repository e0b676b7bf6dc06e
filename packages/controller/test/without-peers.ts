// Runs a runtime with no observer and then with each, as if the optional peers were not installed.
import { registerHooks } from 'node:module'

registerHooks({
  resolve: (name, context, next) => next(name.replace(/^@(prometheus-io|opentelemetry)\//, '@absent/'), context),
})
const { memoryStorage } = await import('@reconcilekit/storage')
const { run } = await import('../src/index.ts')
const { operations } = await import('../src/operations/index.ts')
const { tracing } = await import('../src/tracing/index.ts')

for (const observers of [[], [operations({ listen: '127.0.0.1:0' })], [tracing()]]) {
  await run([], { storage: memoryStorage(), observers, signal: AbortSignal.abort() }).then(
    () => console.log('ran'),
    (error) => console.log(error.message),
  )
}
