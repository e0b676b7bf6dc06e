import { ExpiredError } from '@reconcilekit/core'
import { checkNumber, checkOptions } from '@reconcilekit/core/adapter'
import { Latch, onAbort } from '@reconcilekit/core/internal'
import type { Backend, Commit, Entry, LogBatch, LogChange, LogQuery, Range, RangeQuery } from './backend.ts'
import { PrefixMap } from './prefix-map.ts'
import { merge, SortedKeys } from './sorted-keys.ts'

const maxHistoryCharacters = 64 * 2 ** 20
const changesPerBatch = 500

export interface MemoryBackendOptions {
  /** How many changes are kept for watches and page tokens; fewer if they replaced over 64 MiB. @default 10_000 */
  readonly historyLimit?: number
}

/** One state of a key. */
interface Version {
  readonly key: string
  readonly revision: number
  /** `undefined` once deleted. */
  readonly value: string | undefined
  /** Unlinked when this version reaches the floor, since no read can then need an older one. */
  previous: Version | undefined
}

interface Follower {
  readonly prefix: string
  readonly latch: Latch
  /** It has read the log up to here. */
  position: number
  /** Nothing after `position` is under its prefix, so it can skip all that. */
  isIdle: boolean
}

/** A backend in this process's memory. It bounds its own history, and waits on nothing but promises. */
export function memoryBackend(options: MemoryBackendOptions = {}): Backend {
  checkOptions('memoryBackend', options, ['historyLimit'])
  const { historyLimit = 10_000 } = options
  checkNumber('historyLimit', historyLimit, 'a positive integer')
  /** It holds deleted keys too, until the deletion reaches the floor. */
  const newest = new Map<string, Version>()
  const liveKeys = new SortedKeys()
  /** Apart from the others, so that a list need not step over them unless it is of a time before a deletion. */
  const deletedKeys = new SortedKeys()
  let lastDeletion = 0
  /** Every revision above the floor, up to the head. Followers read it in place, so they buffer nothing. */
  const log = new Map<number, Version>()
  const followers = new PrefixMap<Follower>()
  let floor = 1
  let head = 1
  let historyCharacters = 0
  /** How much of the history has been filled since every follower was last woken, where 1 is all of it. */
  let unreported = 0

  async function range({ prefix, afterKey, limit, revision = String(head) }: RangeQuery): Promise<Range> {
    const at = checkKept(revision)
    const entries: Entry[] = []
    const start = afterKey ?? prefix
    for (const key of at < lastDeletion ? merge(liveKeys.from(start), deletedKeys.from(start)) : liveKeys.from(start)) {
      if (!key.startsWith(prefix)) break
      const entry = key === afterKey ? undefined : entryAt(key, at)
      if (!entry) continue
      if (entries.length === limit) return { entries, revision, more: true }
      entries.push(entry)
    }
    return { entries, revision, more: false }
  }

  async function commit({ key, value, conditions }: Commit): Promise<string | undefined> {
    if (conditions.some((wanted) => entryAt(wanted.key, head)?.revision !== wanted.revision)) return undefined
    const previous = newest.get(key)
    const version = { key, revision: ++head, value, previous }
    if (!previous || keysOf(previous) !== keysOf(version)) {
      if (previous) keysOf(previous).delete(key)
      keysOf(version).add(key)
    }
    if (value === undefined) lastDeletion = head
    newest.set(key, version)
    log.set(version.revision, version)
    historyCharacters += previous?.value?.length ?? 0
    while (log.size > historyLimit || historyCharacters > maxHistoryCharacters) raiseFloor()
    notify(version)
    return String(version.revision)
  }

  function keysOf({ value }: Version): SortedKeys {
    return value === undefined ? deletedKeys : liveKeys
  }

  /** Followers of other prefixes are woken only often enough that they could resume from their last batch. */
  function notify({ key, previous }: Version): void {
    unreported += Math.max(1 / historyLimit, (previous?.value?.length ?? 0) / maxHistoryCharacters)
    const wakesAll = unreported >= 0.1
    if (wakesAll) unreported = 0
    followers.forEach(wakesAll ? undefined : key, wake)
  }

  /** For the change at the head. */
  function wake(follower: Follower): void {
    if (follower.isIdle) follower.position = head - 1
    follower.isIdle = false
    follower.latch.wake()
  }

  function nextBatch(follower: Follower): LogBatch {
    const changes: LogChange[] = []
    checkKept(String(follower.position))
    while (follower.position < head && changes.length < changesPerBatch) {
      const { key, revision, value, previous } = log.get(++follower.position)!
      if (key.startsWith(follower.prefix))
        changes.push({ key, revision: String(revision), value, previous: previous?.value })
    }
    follower.isIdle = follower.position === head
    return { changes, revision: String(follower.position) }
  }

  async function compact(revision: string): Promise<void> {
    while (floor < Math.min(Number(revision), head)) raiseFloor()
  }

  function entryAt(key: string, revision: number): Entry | undefined {
    let version = newest.get(key)
    while (version && version.revision > revision) version = version.previous
    return version?.value === undefined ? undefined : { key, value: version.value, revision: String(version.revision) }
  }

  function checkKept(revision: string): number {
    const at = Number(revision)
    if (at > head) {
      throw new ExpiredError(`Revision ${revision} is ahead of the store, which is at ${head}`, { rewound: true })
    }
    if (at < floor) throw new ExpiredError(`Revision ${revision} is too old: history starts at ${floor}`)
    return at
  }

  function raiseFloor(): void {
    const version = log.get(++floor)!
    log.delete(floor)
    historyCharacters -= version.previous?.value?.length ?? 0
    version.previous = undefined
    if (version.value === undefined && newest.get(version.key) === version) {
      newest.delete(version.key)
      deletedKeys.delete(version.key)
    }
  }

  const followed: FollowedLog = { followers, checkKept, nextBatch }
  const follow: Backend['follow'] = (query, { signal }) => followLog(followed, query, signal)
  // The data stays after `close`, so that a test can open a new storage on this backend as a restarted process would.
  return { read: async (key) => entryAt(key, head), range, commit, follow, compact, close: async () => {} }
}

interface FollowedLog {
  readonly followers: PrefixMap<Follower>
  checkKept(revision: string): number
  /** Moves the follower past the changes that it returns. */
  nextBatch(follower: Follower): LogBatch
}

async function* followLog(
  log: FollowedLog,
  { prefix, after }: LogQuery,
  signal: AbortSignal,
): AsyncGenerator<LogBatch> {
  const follower = { prefix, latch: new Latch(), position: log.checkKept(after), isIdle: false }
  const stopListening = onAbort(signal, follower.latch.wake)
  log.followers.add(prefix, follower)
  try {
    while (!signal.aborted) {
      yield log.nextBatch(follower)
      while (follower.isIdle && !signal.aborted) await follower.latch.wait()
    }
  } finally {
    stopListening()
    log.followers.delete(prefix, follower)
  }
}
