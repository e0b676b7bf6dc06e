import { aborted } from '@reconcilekit/core'
import { fakeClock, recordingLogger, seededRandom } from '@reconcilekit/core/testing'
import { memoryStorage } from '@reconcilekit/storage'
import { leaderElection, type LeaderElectionOptions, Lease, type Term } from '../src/index.ts'
import { type Link, link } from './link.ts'
import { processClock } from './process-clock.ts'

export const ref = { namespace: 'default', name: 'lock' }

interface CandidateOptions extends Partial<Omit<LeaderElectionOptions, 'storage' | 'clock'>> {
  readonly storage?: Link
  readonly skewMs?: number
  readonly work?: (term: Term) => Promise<void> | void
}

/** A store and a fake clock, on which candidates can be started. */
export function contest(seed = 1) {
  const clock = fakeClock()
  const random = seededRandom(seed)
  const storage = memoryStorage({ clock, random })

  function start(identity: string, { skewMs, work = (term) => aborted(term.signal), ...rest }: CandidateOptions = {}) {
    const own = { storage: link(storage), clock: processClock(clock, skewMs), logger: recordingLogger() }
    const election = leaderElection({ ...ref, identity, random, ...own, ...rest })
    const stopper = new AbortController()
    const terms: { term: Term; startedAt: number; lostAt?: number }[] = []
    const done = election.run(stopper.signal, (term) => {
      const entry: (typeof terms)[number] = { term, startedAt: clock.monotonic() }
      terms.push(entry)
      term.lost.addEventListener('abort', () => (entry.lostAt = clock.monotonic()))
      return work(term)
    })
    done.catch(() => {})
    return { ...own, storage: rest.storage ?? own.storage, election, terms, done, stop: () => stopper.abort() }
  }

  /** Starts a candidate, and lets it make its first attempt. */
  async function enter(identity: string, options?: CandidateOptions) {
    const candidate = start(identity, options)
    await clock.advance(0)
    return candidate
  }

  return { clock, random, storage, start, enter, lease: async () => (await storage.get(Lease, ref))! }
}
