import { aborted, sleep } from '@reconcilekit/core'
import type { Term } from '../src/index.ts'
import { contest } from './contest.ts'
import { type Call, link, never, unavailable } from './link.ts'

const stormMs = 60_000
/** Enough for the longest fault to end and the longest Lease to expire. */
const calmMs = 75_000

/**
 * Runs candidates through a storm of seeded faults, then a calm, and returns every broken guarantee. `tamper` can
 * change a call on its way to the store.
 */
export async function simulate(seed: number, tamper?: (call: Call) => void) {
  const { clock, random, storage, start } = contest(seed)
  const between = (low: number, high: number) => Math.round(low + random() * (high - low))
  const pick = <T>(items: readonly T[]) => items[Math.floor(random() * items.length)]!
  const isStormy = () => clock.monotonic() < stormMs
  const violations: string[] = []
  const terms: Term[] = []
  const everyone: ReturnType<typeof launch>[] = []

  function launch() {
    const retryPeriodMs = between(1000, 4000)
    const renewDeadlineMs = between(retryPeriodMs * 1.3, 12_000)
    const leaseDurationMs = renewDeadlineMs + pick([1, between(1, 6000)])
    const faultRate = pick([0, 0.05, 0.3])
    const through = link(storage, { mayWatch: random() < 0.5 })
    const delay = (longestMs: number) => sleep(candidate.clock, between(0, longestMs))
    through.intercept = async (call) => {
      await Promise.resolve()
      tamper?.(call)
      if (!isStormy() || random() >= faultRate) return call.perform()
      const fault = pick(['refused', 'hung', 'late request', 'late answer', 'lost answer'])
      if (fault === 'refused') throw unavailable()
      if (fault === 'hung') return never()
      if (fault === 'late request') await delay(20_000)
      const result = await call.perform()
      if (fault === 'late answer') await delay(6000)
      return fault === 'lost answer' ? pick([never, () => Promise.reject(unavailable())])() : result
    }

    let working = false
    const candidate = start(pick(['a', 'b', 'c', 'd']), {
      storage: through,
      skewMs: between(-3_600_000, 3_600_000),
      leaseDurationMs,
      renewDeadlineMs,
      retryPeriodMs,
      async work(term) {
        if (working) violations.push(`term ${term.number} began before its candidate's earlier work had ended`)
        for (const other of terms) {
          if (isLive(other)) violations.push(`terms ${other.number} and ${term.number} overlap`)
          if (other.number >= term.number) violations.push(`term ${term.number} came after ${other.number}`)
        }
        terms.push(term)
        working = true
        await aborted(term.signal)
        await delay(pick([0, 20_000]))
        working = false
      },
    })
    everyone.push(candidate)
    return candidate
  }

  const running = Array.from({ length: between(2, 4) }, launch)
  const crashed = new Set<unknown>()
  while (isStormy()) {
    await clock.advance(between(0, 12_000))
    const leader = running.find((one) => one.terms.at(-1)?.term.signal.aborted === false)
    const victim = (random() < 0.6 && leader) || pick(running)
    const fault = pick(['partition', 'partition', 'outage', 'pause', 'clock jump', 'crash', 'stop'])
    if (fault === 'pause') victim.clock.pause(between(0, 25_000))
    else if (fault === 'clock jump') victim.clock.skewMs += between(-100_000, 100_000)
    else if (fault === 'partition' || fault === 'outage') {
      const cutOff = fault === 'outage' ? [...running] : [victim]
      for (const one of cutOff) one.storage.state = pick(['refused', 'silent'] as const)
      clock.setTimer(between(0, 25_000), () => {
        for (const one of cutOff) if (!crashed.has(one)) one.storage.state = 'up'
      })
    } else {
      if (fault === 'crash') crashed.add(victim)
      if (fault === 'crash') victim.storage.state = 'silent'
      victim.stop()
      running[running.indexOf(victim)] = launch()
    }
  }

  await clock.advance(calmMs)
  const leaders = running.filter(({ election }) => election.state().leading).length
  if (leaders !== 1) violations.push(`${leaders} candidates lead after the calm`)
  for (const one of running) one.stop()
  await clock.advance(60_000)
  if (clock.timers > 0) violations.push(`${clock.timers} timers outlive the candidates`)
  else await Promise.all(everyone.map(({ done }) => done))
  return { violations, terms: terms.length }
}

function isLive(term: Term): boolean {
  try {
    term.check()
    return true
  } catch {
    return false
  }
}
