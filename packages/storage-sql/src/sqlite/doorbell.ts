import { type FSWatcher, utimesSync, watch } from 'node:fs'
import type { Doorbell, Ring } from '../dialect.ts'
import type { DatabaseFile } from './database-file.ts'

/** A commit's own writes to the -wal file come before it is visible, so one more event has to follow them. */
export function announceCommit({ walPath, environment }: DatabaseFile): void {
  const seconds = environment.clock.now() / 1000
  try {
    utimesSync(walPath, seconds, seconds)
  } catch {
    // Only the file's owner may. Readers still poll.
  }
}

/** Rings when the -wal file changes and another connection has committed. */
export function walDoorbell(file: DatabaseFile, ring: Ring): Doorbell {
  let watcher: FSWatcher | undefined
  let seen: number | undefined
  let warned = false

  function look(): void {
    file.query<{ data_version: number }>('PRAGMA data_version').then(
      ([row]) => {
        if (row!.data_version !== seen) ring()
        seen = row!.data_version
      },
      // The readers meet the same failure, and report it.
      () => ring(),
    )
  }

  function stop(): void {
    watcher?.close()
    watcher = undefined
  }

  function tend(): void {
    if (watcher) return
    try {
      watcher = watch(file.walPath, { persistent: false }, look).on('error', stop)
      look()
    } catch (err) {
      if (!warned) file.environment.logger.warn({ err }, "Other processes' writes will show up to a second late")
      warned = true
    }
  }

  return { tend, stop }
}
