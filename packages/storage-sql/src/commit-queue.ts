import type { Clock } from '@reconcilekit/core'
import type { Commit } from '@reconcilekit/storage'

const commitsPerBatch = 256
const charactersPerBatch = 2 * 2 ** 20

type Outcome = string | undefined

interface Waiting extends PromiseWithResolvers<Outcome> {
  readonly commit: Commit
  readonly signal: AbortSignal | undefined
}

/** Transactions take turns at the write lock, so commits that wait together share one, and one flush to disk. */
export class CommitQueue {
  readonly #clock: Clock
  readonly #write: (commits: readonly Commit[]) => Promise<Outcome[]>
  readonly #waiting: Waiting[] = []
  #draining: Promise<void> | undefined

  constructor(clock: Clock, write: (commits: readonly Commit[]) => Promise<Outcome[]>) {
    this.#clock = clock
    this.#write = write
  }

  add(commit: Commit, signal: AbortSignal | undefined): Promise<Outcome> {
    const waiting = { commit, signal, ...Promise.withResolvers<Outcome>() }
    this.#waiting.push(waiting)
    this.#draining ??= this.#drain()
    return waiting.promise
  }

  async idle(): Promise<void> {
    await this.#draining
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0) {
      await this.#clock.yield()
      const batch = this.#take()
      try {
        const outcomes = batch.length > 0 ? await this.#write(batch.map(({ commit }) => commit)) : []
        batch.forEach(({ resolve }, index) => resolve(outcomes[index]))
      } catch (error) {
        // Those behind fail too, or in an outage each batch would wait out the timeouts of all before it.
        for (const { reject } of [...batch, ...this.#waiting.splice(0)]) reject(error)
      }
    }
    this.#draining = undefined
  }

  #take(): Waiting[] {
    const batch: Waiting[] = []
    let taken = 0
    let characters = 0
    for (const waiting of this.#waiting) {
      if (batch.length === commitsPerBatch || characters > charactersPerBatch) break
      taken++
      characters += waiting.commit.value?.length ?? 0
      if (waiting.signal?.aborted) waiting.reject(waiting.signal.reason)
      else batch.push(waiting)
    }
    this.#waiting.splice(0, taken)
    return batch
  }
}
