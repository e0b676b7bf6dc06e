import {
  type CollectionOptions,
  type Environment,
  ExpiredError,
  type Kind,
  type Page,
  resourceOf,
  type Storage,
  StorageError,
  type StoredObject,
  UnavailableError,
  UnsupportedError,
  type WatchEvent,
} from '@reconcilekit/core'
import { checkRevision } from '@reconcilekit/core/adapter'
import { finished, listAndWatch, onAbort, supervise } from '@reconcilekit/core/internal'
import type { WatchHealth } from './watch-health.ts'
import type { Store } from './store.ts'
import type { Refreshes } from './refreshes.ts'

/** A watch that stays open this long is stable. */
const stableMs = 1000
/** The pause after a watch that brought changes, but ended before it was stable. */
const shortWatchPauseMs = 250
/** After this many lists in a row have lost their snapshot between pages, one is tried without pages. */
const expiredListsBeforeUnpaged = 2
/** After this many watches have opened and then failed at one position, a list steps over whatever is there. */
const stuckWatchesBeforeList = 3
/** After an outage, a list checks the cache between one and two times this after a watch opens, so that clients spread out. */
const checkDelayMs = 2000
/** The least time between two such lists, however often the connection breaks. */
const checkSpacingMs = 15_000
/** A proxy or an adapter can hide a short outage by holding the request, so a watch this slow to open counts as one. */
const slowOpeningMs = 1000

export interface ReflectorParts extends Environment {
  readonly storage: Pick<Storage, 'list' | 'watch'>
  readonly kind: Kind<unknown>
  readonly collection: CollectionOptions
  readonly pageSize: number
  readonly store: Store
  readonly health: WatchHealth
  readonly refreshes: Refreshes
  readonly onListed: () => void
}

/** Returns the list-and-watch loop. It has one call to the store open at a time, so a list never races a watch. */
export function reflector(parts: ReflectorParts): (signal: AbortSignal) => Promise<void> {
  const { storage, kind, collection, pageSize, clock, random, store, health, refreshes, onListed } = parts
  let mustList = true
  let expiredLists = 0
  let stuckWatches = 0
  /** The store may have been restored since the last list. A watch would resume in the new history without noticing. */
  let mustCheck = false
  let checkedAt = -Infinity
  let openedSlowly = false
  let cancelCheck: (() => void) | undefined

  async function run(signal: AbortSignal): Promise<void> {
    const onFailure = (error: Error): number => {
      const pauseMs = health.recordFailure(error)
      if (error instanceof ExpiredError) {
        mustList = true
        if (error.rewound) store.rewind()
      }
      return pauseMs
    }
    await supervise({ clock, random, signal, onFailure }, () => follow(signal))
    health.recordStop()
    resetCheck(true)
  }

  async function listAll(signal: AbortSignal): Promise<void> {
    const limit = expiredLists < expiredListsBeforeUnpaged ? pageSize : undefined
    // Everything at once may be more than the store can send, so pages get their turn again.
    if (limit === undefined) expiredLists = 0
    mustList = true
    refreshes.listBegan()
    const replacement = store.replace()
    const fetchPage = async (token?: string): Promise<Page<StoredObject>> =>
      storage.list(kind, { ...collection, limit, continue: token, signal })
    let revision: string | undefined
    let nextPage: Promise<Page<StoredObject>> | undefined = fetchPage()
    try {
      do {
        const page: Page<StoredObject> = await nextPage
        health.recordContact()
        if (page.revision === '') throw notWatchable(kind, 'its list has no resource version')
        checkRevision(page.revision)
        revision ??= page.revision
        // The store prepares the next page while this one is taken in.
        nextPage = page.continue ? fetchPage(page.continue) : undefined
        const settled = nextPage?.catch(() => {})
        await replacement.add(page, signal).finally(() => settled)
        signal.throwIfAborted()
      } while (nextPage)
    } catch (error) {
      if (error instanceof ExpiredError) expiredLists++
      throw error
    }
    await replacement.commit(revision)
    mustList = false
    resetCheck(false)
    expiredLists = stuckWatches = 0
    onListed()
    refreshes.listCompleted()
  }

  /** Lists if need be, follows one watch to its end, and returns how long to pause before the next attempt. */
  async function follow(stop: AbortSignal): Promise<number> {
    const attempt = new AbortController()
    const end = (): void => attempt.abort(finished)
    const stopListening = onAbort(stop, end)
    let stage = 'opening' as 'opening' | 'open' | 'stable'
    let broughtChanges = false
    let requestedAt = 0
    let cancelRefresh: (() => void) | undefined
    let cancelTimer: (() => void) | undefined

    const list = async (): Promise<string> => {
      if (mustList || refreshes.due) await listAll(stop)
      // In an outage the watch goes first, or steady refreshes would keep it from ever becoming stable.
      if (!health.failing) cancelRefresh = refreshes.whenDue(end)
      requestedAt = clock.monotonic()
      return store.revision!
    }
    const onStable = (): void => {
      stage = 'stable'
      health.recordRecovery()
      cancelRefresh ??= refreshes.whenDue(end)
    }
    const onEvent = (event: WatchEvent<StoredObject>): Promise<void> | void => {
      health.recordContact()
      if (stage === 'opening') {
        stage = 'open'
        health.recordOpening()
        scheduleCheck(clock.monotonic() - requestedAt >= slowOpeningMs)
        cancelTimer = clock.setTimer(stableMs, onStable)
      }
      if (event.revision !== store.revision) {
        stuckWatches = 0
        broughtChanges ||= event.type !== 'bookmark'
      }
      return store.apply(event, attempt.signal)
    }

    try {
      await listAndWatch({
        clock,
        random,
        signal: attempt.signal,
        list,
        watch: (from) => storage.watch(kind, { ...collection, ...from }),
        onEvent,
      })
    } catch (error) {
      mustCheck ||= isOutage(error)
      const answered = stage !== 'opening' && !(error instanceof UnavailableError && error.unreachable)
      if (answered && ++stuckWatches >= stuckWatchesBeforeList) mustList = true
      const lacksVerb = error instanceof UnsupportedError && error.reason === 'MethodNotAllowed'
      throw lacksVerb ? notWatchable(kind, 'the server cannot list or watch it', error) : error
    } finally {
      stopListening()
      cancelRefresh?.()
      cancelTimer?.()
    }

    if (attempt.signal.aborted || stage === 'stable') return 0
    if (!broughtChanges) throw new UnavailableError('The store ended the watch as soon as it began')
    health.recordRecovery()
    return shortWatchPauseMs
  }

  /** Called as a watch opens. */
  function scheduleCheck(isSlow: boolean): void {
    // A store that is always slow is overloaded, and more lists would make that worse.
    mustCheck ||= isSlow && !openedSlowly
    openedSlowly = isSlow
    if (!mustCheck) return
    const delayMs = Math.max(checkDelayMs * (1 + random()), checkedAt + checkSpacingMs - clock.monotonic())
    cancelCheck ??= clock.setTimer(delayMs, () => {
      checkedAt = clock.monotonic()
      // It rejects only when the informer stops.
      refreshes.request().catch(() => {})
    })
  }

  function resetCheck(isNeeded: boolean): void {
    cancelCheck?.()
    cancelCheck = undefined
    mustCheck = isNeeded
  }

  return run
}

function notWatchable(kind: Kind<unknown>, problem: string, cause?: Error): Error {
  const advice = 'Define the kind with watchable: false, and read it from the store'
  const message = `${resourceOf(kind)} cannot be cached: ${problem}. ${advice}`
  return new UnsupportedError(message, { reason: 'NotWatchable', cause })
}

/** Whether the store may have been down. One that refuses or throttles a request is up. */
function isOutage(error: unknown): boolean {
  if (!(error instanceof UnavailableError)) return !(error instanceof StorageError)
  return error.unreachable || (error.reason !== 'TooManyRequests' && error.retryAfterMs === undefined)
}
