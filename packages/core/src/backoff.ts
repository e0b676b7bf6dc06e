export interface Backoff {
  /** The delay after the first failure. It doubles with each further one. */
  readonly baseMs: number
  /** The longest delay. */
  readonly maxMs: number
}

/** The delay after `failures` failures in a row. Jitter takes up to a quarter off it, so `maxMs` is never passed. */
export function backoffMs({ baseMs, maxMs }: Backoff, failures: number, random: () => number): number {
  return Math.min(maxMs, baseMs * 2 ** (failures - 1)) * (1 - random() / 4)
}
