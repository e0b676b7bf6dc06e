import { compareRevisions } from '@reconcilekit/core'
import type { Entry } from './backend.ts'

const maxEntries = 256
const maxValueCharacters = 16 * 1024

/**
 * The entries last read or written, so that a write conditional on one of them need not read it again. A restored
 * store can reuse a revision for another value, so every entry that reaches a caller must be noted.
 */
export class RecentEntries {
  readonly #entries = new Map<string, Entry>()

  note(entry: Entry): void {
    const known = this.#entries.get(entry.key)
    // A watch lags behind this process's own writes.
    if (known && compareRevisions(known.revision, entry.revision) > 0) return
    this.#entries.delete(entry.key)
    if (entry.value.length <= maxValueCharacters) this.#entries.set(entry.key, entry)
    if (this.#entries.size > maxEntries) this.#entries.delete(this.#entries.keys().next().value!)
  }

  /** It may have been replaced or deleted since. */
  at(key: string, revision: string | undefined): Entry | undefined {
    const entry = this.#entries.get(key)
    return entry?.revision === revision ? entry : undefined
  }
}
