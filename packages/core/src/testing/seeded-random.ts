/** A repeatable stand-in for `Math.random`: one seed always gives the same numbers. Not for secrets. */
export function seededRandom(seed: number): () => number {
  // A counter stepped by the golden ratio, and scrambled with MurmurHash3's finalizer.
  let counter = scramble(seed)
  return () => {
    counter = (counter + 0x9e3779b9) | 0
    return (scramble(counter) >>> 0) / 2 ** 32
  }
}

function scramble(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b)
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35)
  return twice ^ (twice >>> 16)
}
