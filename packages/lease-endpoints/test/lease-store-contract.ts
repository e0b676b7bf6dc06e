import { type LeaseStore, NotFoundError } from '@reconcilekit/core'
import { expect, it, onTestFinished } from 'vitest'

export interface LeaseGroup {
  /** Gives another process's view of the group. */
  connect(this: void): LeaseStore | Promise<LeaseStore>
  /** Lets time pass: a fake clock's `advance`, or a real wait. */
  pass(this: void, durationMs: number): Promise<unknown>
}

const long = { ttlMs: 60_000 }
/** etcd grants no less than 2 s. */
const short = { ttlMs: 3000 }

/** Declares the tests that every `LeaseStore` must pass. Each call of `open` must give a new, empty group. */
export function testLeaseStore(open: () => LeaseGroup | Promise<LeaseGroup>): void {
  async function setUp() {
    const { connect, pass } = await open()
    const [one, other] = [await connect(), await connect()]
    const members = async () => (await other.list()).toSorted()
    /** Returns how long it took. */
    async function until(condition: () => unknown): Promise<number> {
      for (let waitedMs = 0; waitedMs < 20_000; waitedMs += 100) {
        if (await condition()) return waitedMs
        await pass(100)
      }
      throw new Error(`Never true: ${String(condition)}`)
    }
    return { one, other, members, pass, until }
  }

  it('lists each member once, whatever its name', async () => {
    const { one, members } = await setUp()
    expect(await members()).toEqual([])
    const names = ['192.0.2.1', '192.0.2.10', '2001:db8::', '::1', 'a/b %_"é🙂']
    for (const name of [...names, ...names]) await one.renew(name, long)
    expect(await members()).toEqual(names.toSorted())
  })

  it("removes one lease, another process's too, and refuses to remove it twice", async () => {
    const { one, other, members } = await setUp()
    for (const name of ['a', 'ab']) await one.renew(name, long)
    await other.remove('a')
    await expect(other.remove('a')).rejects.toThrow(NotFoundError)
    expect(await members()).toEqual(['ab'])
  })

  it('re-creates a lease that someone else removed', async () => {
    const { one, other, members } = await setUp()
    await one.renew('a', long)
    await other.remove('a')
    await one.renew('a', long)
    expect(await members()).toEqual(['a'])
  })

  it('keeps a renewed lease, expires a neglected one, and lets it come back', async () => {
    const { one, members, pass, until } = await setUp()
    for (let step = 0; step < 8; step++) {
      await one.renew('a', short)
      await pass(500)
      expect(await members()).toEqual(['a'])
    }
    expect(await until(async () => (await members()).length === 0)).toBeLessThanOrEqual(short.ttlMs + 1500)
    await one.renew('a', short)
    expect(await members()).toEqual(['a'])
  })

  it("follows the latest renewal's time to live, whoever sent it", async () => {
    const { one, other, members, until } = await setUp()
    await one.renew('lengthened', short)
    await other.renew('lengthened', long)
    await one.renew('shortened', long)
    await one.renew('shortened', short)
    await until(async () => !(await members()).includes('shortened'))
    expect(await members()).toEqual(['lengthened'])
  })

  it('does nothing under an aborted signal', async () => {
    const { one, members } = await setUp()
    const signal = AbortSignal.abort(new Error('stopped'))
    await one.renew('a', long)
    await expect(one.renew('b', { ...long, signal })).rejects.toBe(signal.reason)
    await expect(one.remove('a', { signal })).rejects.toBe(signal.reason)
    await expect(one.list({ signal })).rejects.toBe(signal.reason)
    expect(await members()).toEqual(['a'])
  })

  // Members renew when they are signalled, so a signal for a renewal would never die down.
  it('signals its start, a join, a leave and an expiry, but no renewal', async ({ skip }) => {
    const { one, other, members, pass, until } = await setUp()
    if (!other.watch) return skip()
    const stopper = new AbortController()
    onTestFinished(() => stopper.abort())
    let signals = 0
    const watching = other.watch(() => signals++, stopper.signal)
    await until(() => signals > 0)
    const expectSignalAfter = async (action: () => Promise<unknown>) => {
      const before = signals
      await action()
      await until(() => signals > before)
    }

    await expectSignalAfter(() => one.renew('a', long))
    await pass(300)
    const settled = signals
    await one.renew('a', long)
    await pass(300)
    expect(signals).toBe(settled)

    await expectSignalAfter(() => one.remove('a'))
    await expectSignalAfter(() => one.renew('b', short))
    await expectSignalAfter(() => pass(0))
    expect(await members()).toEqual([])
    stopper.abort()
    await watching
  })
}
