import { compareRevisions } from '@reconcilekit/core'
import type { Entry } from './backend.ts'
import type { Envelope } from './envelope.ts'

const maxEntries = 256
const maxCharacters = 2 * 2 ** 20
/** A commit that relies on a remembered value may have to send that too. */
const maxReliedCharacters = 16 * 1024

export interface Decoded {
  readonly value: string
  readonly envelope: Envelope
}

interface Recent extends Entry {
  /** For this process's own write: the value that it stored, and the one that it replaced. */
  readonly decoded?: readonly Decoded[]
}

/**
 * The entries last read or written, so that a write conditional on one of them need not read it again, and nothing
 * that this process has just written is parsed. A restored store can reuse a revision for another value, so every
 * entry that reaches a caller must be noted.
 */
export class RecentEntries {
  readonly #entries = new Map<string, Recent>()
  #characters = 0

  note(entry: Recent): void {
    const known = this.#entries.get(entry.key)
    if (known) {
      // A watch lags behind this process's own writes.
      const order = compareRevisions(known.revision, entry.revision)
      if (order > 0) return
      if (order === 0 && known.value === entry.value && !entry.decoded) entry = known
      this.#forget(known)
    }
    this.#entries.set(entry.key, entry)
    this.#characters += sizeOf(entry)
    while (this.#entries.size > maxEntries || this.#characters > maxCharacters) {
      this.#forget(this.#entries.values().next().value!)
    }
  }

  /** A list with more entries than fit would only churn them, so it just corrects those that are held. */
  noteRange(entries: readonly Entry[], isWholeList: boolean): void {
    const fits = isWholeList && entries.length <= maxEntries
    for (const entry of entries) if (fits || this.#entries.has(entry.key)) this.note(entry)
  }

  /** It may have been replaced or deleted since. */
  at(key: string, revision: string | undefined): Entry | undefined {
    const entry = this.#entries.get(key)
    return entry && entry.revision === revision && entry.value.length <= maxReliedCharacters ? entry : undefined
  }

  /** What `value` decodes to, if that is known. The result is shared, so no part of it may reach a caller. */
  envelopeOf(key: string, value: string): Envelope | undefined {
    return this.#entries.get(key)?.decoded?.find((known) => known.value === value)?.envelope
  }

  #forget(entry: Recent): void {
    this.#entries.delete(entry.key)
    this.#characters -= sizeOf(entry)
  }
}

function sizeOf({ value, decoded }: Recent): number {
  return value.length + (decoded?.[1]?.value.length ?? 0)
}
