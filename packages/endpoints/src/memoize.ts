// A cache's objects are deeply frozen and keep their identity, so a plan need not repeat its work on those that have
// not changed. Any other object may have changed since the last call, and is never remembered.

/** Remembers what `compute` makes of each frozen object, for as long as that object lives. */
export function memoize<Input extends object, Result>(
  compute: (input: Input, isRemembered: boolean) => Result,
): (input: Input) => Result {
  const results = new WeakMap<Input, Result>()
  return (input) => {
    const known = results.get(input)
    if (known !== undefined) return known
    const isRemembered = isDeeplyFrozen(input)
    const result = compute(input, isRemembered)
    if (isRemembered) results.set(input, result)
    return result
  }
}

/** Remembers what `compute` last made of each object that does not change, and with which name. */
export function memoizeNamed<Input extends object, Result>(
  compute: (input: Input, name: string) => Result,
): (input: Input, name: string) => Result {
  const results = new WeakMap<Input, { readonly name: string; readonly result: Result }>()
  return (input, name) => {
    let known = results.get(input)
    if (known?.name !== name) results.set(input, (known = { name, result: compute(input, name) }))
    return known.result
  }
}

/** Computing this many results again costs less than looking for the inputs among all the old ones. */
const fewMisses = 4
/** Equals no input, not even a gap in the list. */
const mayChange = Symbol('may change')

/**
 * Maps a list that mostly holds the same objects as last time. It finds them by their distance from either end, without
 * reading them: in a long list, fetching each object from memory would be most of the cost.
 */
export class ListMemo<Input, Result> {
  #inputs: readonly (Input | typeof mayChange)[] = []
  #results: readonly Result[] = []

  /**
   * `compute` must mean the same in every call. It returns undefined to leave an input out. Do not change the result.
   */
  map(inputs: readonly Input[], compute: (input: Input) => Result | undefined): readonly Result[] {
    const old = this.#inputs
    const oldResults = this.#results
    const shift = old.length - inputs.length
    const kept: (Input | typeof mayChange)[] = []
    const results: Result[] = []
    let misses = 0
    let moved: Map<Input | typeof mayChange, Result> | undefined
    for (let i = 0; i < inputs.length; i++) {
      const input = inputs[i]!
      // `===` would read each object's type.
      const at = i < old.length && Object.is(input, old[i]) ? i : i + shift
      let known = at >= 0 && Object.is(input, old[at]) ? oldResults[at] : undefined
      if (known === undefined && ++misses > fewMisses) {
        known = (moved ??= new Map(old.map((one, place) => [one, oldResults[place]!]))).get(input)
      }
      const result = known === undefined ? compute(input) : known
      if (result === undefined) continue
      kept.push(known !== undefined || isDeeplyFrozen(input) ? input : mayChange)
      results.push(result)
    }
    this.#inputs = kept
    return (this.#results = results)
  }
}

/** The object that was last found to be deeply frozen. A changed pod is asked about several times in a row. */
let lastFrozen: unknown

export function isDeeplyFrozen(value: unknown): boolean {
  if (value !== lastFrozen && !hasOnlyFrozenParts(value)) return false
  lastFrozen = value
  return true
}

function hasOnlyFrozenParts(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return true
  if (!Object.isFrozen(value)) return false
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length; i++) if (!hasOnlyFrozenParts(value[i])) return false
  } else for (const key in value) if (!hasOnlyFrozenParts(value[key as keyof object])) return false
  return true
}
