const maxRunLength = 512

/** An ordered set of strings, held in short sorted runs so that a change moves only a few hundred of them. */
export class SortedKeys {
  /** None is empty. */
  readonly #runs: string[][] = []

  /** The key must be absent. */
  add(key: string): void {
    const index = this.#runFor(key)
    const run = (this.#runs[index] ??= [])
    run.splice(positionIn(run, key), 0, key)
    if (run.length > maxRunLength) this.#runs.splice(index + 1, 0, run.splice(maxRunLength / 2))
  }

  /** The key must be present. */
  delete(key: string): void {
    const index = this.#runFor(key)
    const run = this.#runs[index]!
    run.splice(positionIn(run, key), 1)
    if (run.length === 0) this.#runs.splice(index, 1)
  }

  /** The keys from `start` on, in order. The set must not change meanwhile. */
  *from(start: string): Generator<string> {
    for (let index = this.#runFor(start); index < this.#runs.length; index++) {
      const run = this.#runs[index]!
      for (let position = positionIn(run, start); position < run.length; position++) yield run[position]!
    }
  }

  /** The first run that ends at or after `key`, or else the last. */
  #runFor(key: string): number {
    return countWhile(this.#runs.length - 1, (index) => this.#runs[index]!.at(-1)! < key)
  }
}

/** The keys of two ordered sequences, in order. */
export function* merge(some: Iterable<string>, others: Iterator<string, unknown>): Generator<string> {
  let other = others.next()
  for (const key of some) {
    for (; !other.done && other.value < key; other = others.next()) yield other.value
    yield key
  }
  for (; !other.done; other = others.next()) yield other.value
}

function positionIn(run: readonly string[], key: string): number {
  return countWhile(run.length, (index) => run[index]! < key)
}

/** Finds by bisection how many leading indexes pass `test`. */
function countWhile(length: number, test: (index: number) => boolean): number {
  let low = 0
  for (let high = length; low < high;) {
    const middle = (low + high) >>> 1
    if (test(middle)) low = middle + 1
    else high = middle
  }
  return low
}
