// A revision is a commit's sequence number followed by the nine digits of its random token. A restored store hands
// out the same numbers again, but with other tokens.

const tokenDigits = 9

/** Whatever a driver makes of an integer column. */
export type Integer = number | string | bigint

export function newToken(random: () => number): number {
  return 1e8 + Math.floor(random() * 9e8)
}

export function revisionOf(sequence: Integer, token: Integer): string {
  return `${sequence}${token}`
}

/** Another store's revision may be of any length, and still gives a number that a database can compare. */
export function sequenceOf(revision: string): number {
  return Math.min(Number(revision.slice(0, -tokenDigits)), 2 ** 52)
}
