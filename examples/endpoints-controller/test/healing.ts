import { runtime } from '@reconcilekit/controller'
import { recordingLogger } from '@reconcilekit/core/testing'
import { kubernetesStorage } from '@reconcilekit/storage-kubernetes'
import { endpointsControllers } from '../src/controllers.ts'
import { eventually, openShop } from './cluster.ts'

/** A shop whose controllers run with default settings behind its relay. They see its namespace alone. */
export async function healingShop(shared, { expect, onTestFinished, task }) {
  const shop = await openShop(shared, onTestFinished)
  const { relay, namespace } = shop
  const logger = recordingLogger()
  /** What health said as each key failed. A retry can succeed within milliseconds, between two polls. */
  const onFailures = []
  const observer = {
    onEvent({ type }) {
      if (type === 'keyFailed') onFailures.push(...app.health().problems)
    },
  }
  let app
  let watchedSince

  return {
    ...shop,
    logger,
    health: () => app.health(),

    async start({ controllers = endpointsControllers(), kubeconfig = relay.kubeconfig, settled = true } = {}) {
      const storage = await kubernetesStorage({ kubeconfig, logger })
      const stopping = new AbortController()
      app = runtime(controllers, { storage, logger, namespaces: [namespace], observers: [observer] })
      const running = app.run(stopping.signal)
      onTestFinished(async () => {
        stopping.abort()
        await running
        await storage.close()
      })
      if (settled) {
        await app.converged()
        await shop.shows('1 2')
      }
      relay.requests.length = 0
      watchedSince = performance.now()
    },

    /** Waits until health names the cause. */
    complains: (cause) => eventually(() => expect(app.health().problems.join('\n')).toMatch(cause), 45_000),

    /** The same, for a key that fails only briefly. */
    complainsOnFailure: (cause) => eventually(() => expect(onFailures.join('\n')).toMatch(cause), 45_000),

    /** To be called as the last fault ends. */
    expectHealed: async (expected, isRight = () => shop.shows(expected)) => {
      const faultEndedAt = performance.now()
      await isRight()
      const recoveryMs = performance.now() - faultEndedAt
      await eventually(() => expect(app.health()).toMatchObject({ live: true, ready: true, problems: [] }))
      await shop.shows(expected)
      const seconds = (performance.now() - watchedSince) / 1000
      const requests = relay.requests.length
      console.log(
        `${task.name}: right after ${(recoveryMs / 1000).toFixed(1)} s; ` +
          `${requests} requests and ${logger.problems.length} log lines in ${Math.round(seconds)} s`,
      )
      expect(recoveryMs).toBeLessThan(30_000)
      // Five caches each back off to one attempt in a few seconds, and an attempt is up to four requests.
      expect(requests).toBeLessThan(100 + 5 * seconds)
      const lines = logger.problems.map(({ message, fields: { err, informer, controller, key } }) =>
        JSON.stringify([message, err?.message, informer, controller, key]),
      )
      expect(lines, 'each cause is logged once').toEqual([...new Set(lines)])
    },

    /** The warnings and errors that match. */
    logged: (cause) => logger.problems.filter(({ message, fields }) => cause.test(`${message} ${fields.err?.message}`)),
  }
}

/** The example's controllers, with `fault` called before each reconcile of a Service. */
export function withFault(fault) {
  return endpointsControllers().map((one) => ({
    ...one,
    reconcile(object, ctx) {
      const outcome = object.kind === 'Service' ? fault(object, ctx) : undefined
      return outcome ?? one.reconcile(object, ctx)
    },
  }))
}
