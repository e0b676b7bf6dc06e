import { spawnSync } from 'node:child_process'
import { expect, it, vi } from 'vitest'
import { harness, nothing, succeed } from '../test/harness.ts'

it('finishes what is running or already due, and nothing later', async () => {
  const onError = vi.fn()
  const { queue, clock, start, stop, finish, keys, runs, state } = harness({ concurrency: 1, onError })
  queue.add('a')
  queue.add('b')
  queue.add('later', { delayMs: 1 })
  await start()
  queue.add('a')
  await stop()
  expect(queue.add('c')).toBe(false)
  await finish('a')
  await finish('b', new Error('boom'))
  await clock.advance(1000)
  expect(state.stopped).toBe(false)
  await finish('a', { requeueAfterMs: 0 })
  expect([keys(), state.stopped, clock.timers]).toEqual([['a', 'b', 'a'], true, 0])
  expect(onError.mock.calls[0][2]).toEqual({ failures: 1, retryInMs: undefined })
  expect(runs[0].signal.aborted).toBe(false)
})

it('ends a debounce early rather than lose the add', async () => {
  const { queue, start, stop, keys, state } = harness({ handle: succeed, debounceMs: 60_000 })
  await start()
  queue.add('a')
  await stop()
  expect([keys(), state.stopped]).toEqual([['a'], true])
})

it("finishes only running keys with drain: 'running'", async () => {
  const { queue, start, stop, finish, keys, state } = harness({ concurrency: 1, drain: 'running' })
  queue.add('a')
  queue.add('b')
  await start()
  queue.add('a')
  await stop()
  await finish('a')
  expect([keys(), state.stopped]).toEqual([['a'], true])
})

it('aborts the handlers after 25 s, starts nothing more, and still waits for them', async () => {
  const { queue, clock, start, stop, finish, runs, state, logger } = harness({ concurrency: 1 })
  queue.add('a')
  queue.add('b')
  await start()
  await stop()
  await clock.advance(24_999)
  expect(runs[0].signal.aborted).toBe(false)
  await clock.advance(1)
  expect([runs[0].signal.aborted, state.stopped, clock.timers]).toEqual([true, false, 0])
  await finish('a')
  expect([runs.length, state.stopped]).toEqual([1, true])
  expect(logger.problems).toMatchObject([{ fields: { running: 1, dropped: 1 } }])
})

it('settles present and future waiters, and is not delayed by a hold', async () => {
  const { queue, start, stop, state, runs } = harness()
  const release = queue.hold('a')
  queue.add('a')
  await start()
  const present = queue.idle()
  await stop()
  release()
  queue.hold('b')
  await Promise.all([present, queue.idle(), queue.idle()])
  expect([state.stopped, runs, queue.stats()]).toEqual([true, [], nothing])
})

it("rejects idle() with its signal's reason", async () => {
  const { queue } = harness()
  const giveUp = new AbortController()
  queue.add('a')
  const idle = queue.idle(giveUp.signal)
  giveUp.abort(new Error('enough'))
  await expect(idle).rejects.toThrow('enough')
})

it('refuses a second run()', async () => {
  const { queue, start } = harness()
  await start()
  await expect(queue.run(new AbortController().signal)).rejects.toThrow('A workqueue runs once')
})

it('lets the process exit by itself after a stop', () => {
  const program = `
    import { workqueue } from ${JSON.stringify(new URL('index.ts', import.meta.url))}
    const stop = new AbortController()
    const queue = workqueue({
      handle: () => ({ requeueAfterMs: 3_600_000 }),
      rateLimit: { perSecond: 1 / 3600, burst: 1 },
      drainTimeoutMs: 3_600_000,
    })
    queue.add('a')
    const running = queue.run(stop.signal)
    await queue.idle()
    stop.abort()
    await running`
  const args = ['--conditions=@reconcilekit/source', '--input-type=module', '-e', program]
  expect(spawnSync(process.execPath, args, { timeout: 50_000 }).status).toBe(0)
})
