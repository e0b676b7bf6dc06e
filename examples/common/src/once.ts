import { type Controller, type Runtime, runtime, type RuntimeOptions } from '@reconcilekit/controller'
import { type Clock, sleep, systemClock } from '@reconcilekit/core'

/** How long a cache may keep failing. */
const patienceMs = 10_000
/** A key's backoff takes about as long to reach this many failures. */
const maxFailures = 12

/**
 * Runs controllers until they have converged.
 * @throws Error naming the causes, after about ten seconds of failure; or the signal's reason.
 */
export async function runOnce(
  controllers: readonly Controller[],
  { signal: interrupted, ...options }: RuntimeOptions & { readonly signal: AbortSignal },
): Promise<void> {
  const done = new AbortController()
  const signal = AbortSignal.any([interrupted, done.signal])
  // Either nothing is running by the end, or the wait has been given up.
  const manager = runtime(controllers, { drainTimeoutMs: 0, ...options })
  const running = manager.run(signal)
  try {
    const clock = options.clock ?? systemClock
    await Promise.race([manager.converged({ signal, maxFailures }), watchCaches(manager, clock, signal), running])
    interrupted.throwIfAborted()
  } finally {
    done.abort()
    await running
  }
}

/** A cache's failures can be far apart, so they are timed instead of counted. */
async function watchCaches(manager: Runtime, clock: Clock, signal: AbortSignal): Promise<void> {
  for (let wellAt = clock.monotonic(); !signal.aborted; await sleep(clock, 250, signal)) {
    const { caches } = manager.health()
    const failing = caches.find(({ lastError }) => lastError)
    if (!failing) wellAt = clock.monotonic()
    else if (clock.monotonic() - wellAt > patienceMs) {
      throw new Error(`Did not converge. Cannot read ${failing.resource}: ${failing.lastError!.message}`)
    }
  }
}
