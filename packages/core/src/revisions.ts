import { UnsupportedError } from './errors.ts'

/** Orders two revisions (resource versions) of one kind: negative when `a` is the older, zero when they are equal. */
export function compareRevisions(a: string, b: string): number {
  return a.length - b.length || (a < b ? -1 : a > b ? 1 : 0)
}

/** @throws UnsupportedError unless `compareRevisions` can order this revision. */
export function checkRevision(revision: unknown): asserts revision is string {
  if (typeof revision !== 'string' || !/^(0|[1-9]\d*)$/.test(revision)) {
    throw new UnsupportedError(`Resource versions must be decimal integers, got ${JSON.stringify(revision)}`)
  }
}
