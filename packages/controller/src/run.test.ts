import { defineKind, ForbiddenError, silentLogger } from '@reconcilekit/core'
import { fakeClock } from '@reconcilekit/core/testing'
import { memoryStorage } from '@reconcilekit/storage'
import { describe, expect, it } from 'vitest'
import { controller, runOnce } from './index.ts'

describe('runOnce', () => {
  const Job = defineKind({ apiVersion: 'v1', kind: 'Job', plural: 'jobs' })

  /** The outcome within 15 s, while the store or the reconciler fails for the first `failingMs`. */
  async function outcome(where, failingMs, signal = new AbortController().signal) {
    const clock = fakeClock()
    const memory = memoryStorage({ clock })
    await memory.create(Job, { metadata: { namespace: 'default', name: 'a' } })
    const trip = async (here) => {
      if (here === where && clock.monotonic() < failingMs) throw new ForbiddenError('No rights')
    }
    const storage = { ...memory, list: (...args) => trip('store').then(() => memory.list(...args)) }
    const jobs = controller({ name: 'jobs', for: Job, reconcile: () => trip('reconciler') })
    let result = 'waiting'
    void runOnce([jobs], { storage, clock, logger: silentLogger, signal }).then(
      () => (result = 'converged'),
      (error) => (result = error.message),
    )
    await clock.advance(15_000)
    expect(clock.timers).toBe(0)
    return result
  }

  it.each(['store', 'reconciler'])('waits out a short failure of the %s, and names a lasting one', async (where) => {
    expect(await outcome(where, 3000)).toBe('converged')
    expect(await outcome(where, Infinity)).toMatch(/^Did not converge.*No rights/)
  })

  it('does not pass an interruption off as success', async () => {
    expect(await outcome('store', 0, AbortSignal.abort(new Error('Stopped')))).toBe('Stopped')
  })
})
