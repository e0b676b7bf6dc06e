import { sleep } from '@reconcilekit/core'
import { fakeClock } from '@reconcilekit/core/testing'
import { expect, it } from 'vitest'
import { harness, nothing } from '../test/harness.ts'
import { rateLimiter, workqueue } from './index.ts'

const tooMany = (retryAfterMs) => Object.assign(new Error('429'), { retryAfterMs })

/** A queue whose keys each make `callsPerKey` calls through a limiter, unless they start with "free". */
function limited({ limit = { perSecond: 10 }, call = (_key): unknown => undefined, callsPerKey = 1, ...options } = {}) {
  const limiter = rateLimiter(limit)
  const calls = []
  const test = harness({
    concurrency: 2,
    ...options,
    async handle(key, context) {
      for (let i = 0; i < callsPerKey && !key.startsWith('free'); i++) {
        await limiter.run(context, () => (calls.push({ key, at: test.clock.monotonic() }), call(key)))
      }
    },
  })
  const addMany = (prefix, count) => Array.from({ length: count }, (_, i) => test.queue.add(`${prefix}${i}`))
  return { ...test, limiter, calls, addMany }
}

it('allows a burst and then the rate, outside any queue', async () => {
  const [limiter, clock] = [rateLimiter({ perSecond: 10, burst: 2 }), fakeClock()]
  const times = Promise.all([1, 2, 3, 4].map(() => limiter.run({ clock }, () => clock.monotonic())))
  await clock.advance(1000)
  expect([await times, clock.timers]).toEqual([[0, 0, 100, 200], 0])
})

it('ends a wait when its signal aborts, and leaves no timer', async () => {
  const [limiter, clock, stop] = [rateLimiter({ perSecond: 1 }), fakeClock(), new AbortController()]
  limiter.pause({ clock }, 5000)
  const waiting = limiter.run({ clock, signal: stop.signal }, () => 'called')
  stop.abort(new Error('stopped'))
  await expect(waiting).rejects.toThrow('stopped')
  expect(clock.timers).toBe(0)
})

it('makes no call after a Retry-After until it has passed, and no burst then', async () => {
  const { addMany, start, clock, calls, queue } = limited({
    limit: { perSecond: 10, burst: 2 },
    call: () => (calls.length === 3 ? Promise.reject(new Error('wrapped', { cause: tooMany(5000) })) : undefined),
  })
  addMany('a', 200)
  await start()
  await clock.advance(30_000)
  expect(calls.slice(0, 6).map(({ at }) => at)).toEqual([0, 0, 100, 5100, 5200, 5300])
  expect([calls.length, queue.stats()]).toEqual([201, nothing])
})

it('leaves the workers to keys that do not need it', async () => {
  const { addMany, start, clock, limiter, queue, runs } = limited()
  limiter.pause({ clock }, 60_000)
  addMany('a', 50)
  await start()
  expect([queue.stats(), queue.inspect('a7').state]).toEqual([{ ...nothing, waiting: 50 }, 'waiting'])
  queue.add('free')
  await clock.advance(0)
  expect(runs.at(-1)).toMatchObject({ key: 'free', at: 0 })
})

it('leaves a huge backlog in the queue, and still starts a fresh key', async () => {
  const { start, clock, limiter, queue, runs } = limited({ limit: { perSecond: 1 } })
  limiter.pause({ clock }, 1000)
  for (let i = 0; i < 10_100; i++) queue.add(`a${i}`, { priority: -1 })
  await start()
  queue.add('free')
  await clock.advance(0)
  expect([runs.length, runs.at(-1).key]).toEqual([10_001, 'free'])
  await clock.advance(5000)
  expect(runs.length).toBe(10_006)
})

it('keeps to the concurrency when calls are slow, and still starts other keys', async () => {
  let [active, most] = [0, 0]
  const { addMany, start, clock, limiter, queue, runs } = limited({
    limit: { perSecond: 100 },
    concurrency: 3,
    async call() {
      most = Math.max(most, ++active)
      await sleep(clock, 1000)
      active--
    },
  })
  limiter.pause({ clock }, 10)
  addMany('a', 30)
  await start()
  await clock.advance(2500)
  queue.add('free')
  await clock.advance(10_000)
  expect(runs.at(-1).waitedMs).toBeLessThan(1000)
  expect([most, queue.stats()]).toEqual([3, nothing])
})

it('lets no runs overlap with one worker', async () => {
  const { addMany, start, clock, times } = limited({ concurrency: 1 })
  addMany('a', 4)
  await start()
  await clock.advance(1000)
  expect(times()).toEqual([0, 0, 100, 200])
})

it('finishes the runs that it has begun before it begins all others', async () => {
  const { addMany, start, clock, queue } = limited({ callsPerKey: 3 })
  addMany('a', 100)
  await start()
  await clock.advance(3000)
  expect(queue.stats().waiting).toBeLessThanOrEqual(91)
})

it('serves groups in turn', async () => {
  const { addMany, start, clock, calls } = limited({ groupBy: (key) => key[0] })
  addMany('a', 400)
  await start()
  addMany('b', 2)
  await clock.advance(400)
  expect(calls.map(({ key }) => key[0]).join('')).toBe('aabab')
})

it.each([
  ['nested', (run) => run(() => run(() => {}))],
  ['parallel', (run) => Promise.all([run(() => {}), run(() => {})])],
  ['unawaited', (run) => void run(() => {})],
])('loses no worker to %s calls', async (_, use) => {
  const limiter = rateLimiter({ perSecond: 10 })
  const { queue, start, clock } = harness({
    concurrency: 2,
    handle: (key, context) => (key < 'a' ? use((call) => limiter.run(context, call)) : sleep(clock, 1000)),
  })
  for (const key of '12345') queue.add(key)
  await start()
  await clock.advance(2000)
  expect(queue.stats()).toEqual(nothing)
  for (const key of 'abcde') queue.add(key)
  await clock.advance(0)
  expect(queue.stats()).toEqual({ ...nothing, running: 2, waiting: 3 })
})

it('ends the waits when a stop has taken too long', async () => {
  const { addMany, start, stop, clock, limiter, state, calls } = limited({ drainTimeoutMs: 100 })
  limiter.pause({ clock }, 60_000)
  addMany('a', 20)
  await start()
  await stop()
  await clock.advance(100)
  expect([state.stopped, calls, clock.timers]).toEqual([true, [], 0])
})

it('names what is wrong', async () => {
  expect(() => rateLimiter({ perSecond: 0 })).toThrow('rateLimiter.perSecond must be a positive number, got 0')
  expect(() => rateLimiter({ perMinute: 5 })).toThrow('no option "perMinute"')
  const limiter = rateLimiter({ perSecond: 1 })
  await expect(limiter.run(() => {})).rejects.toThrow('first argument')
  await expect(limiter.run({}, Promise.resolve())).rejects.toThrow('runs a function')
  expect(() => limiter.pause({}, NaN)).toThrow('durationMs')
})

it('gives a worker that is freed as its run starts to a call that waits for one', async () => {
  const [fake, stop, gate] = [fakeClock(), new AbortController(), Promise.withResolvers<void>()]
  let [driftMs, stepMs, reads] = [0, 0, 0]
  const monotonic = () => {
    if (++reads > 10_000) throw new Error('The queue is spinning')
    return fake.monotonic() + (driftMs += stepMs)
  }
  const clock = { ...fake, monotonic }
  const [quick, slow] = [rateLimiter({ perSecond: 1000 }), rateLimiter({ perSecond: 1 })]
  const seen = []
  let ended
  async function handle(key, context) {
    if (key === 'ended') ended = context
    if (key === 'busy') await gate.promise
    if (key === 'next') seen.push(key)
    if (key !== 'limited') return
    slow.pause(context, 1000)
    // The pause ends between two readings of the clock, so the call asks for a worker at once.
    quick.pause(context, 1.5)
    stepMs = 1
    void quick.run(ended, () => seen.push('call'))
    stepMs = 0
    await slow.run(context, () => {})
  }
  const queue = workqueue({ clock, concurrency: 2, handle })
  const running = queue.run(stop.signal)
  queue.add('ended')
  await fake.advance(0)
  for (const key of ['busy', 'limited', 'next']) queue.add(key)
  await fake.advance(2000)
  expect(seen.toSorted((a, b) => a.localeCompare(b))).toEqual(['call', 'next'])
  gate.resolve()
  stop.abort()
  await running
})
