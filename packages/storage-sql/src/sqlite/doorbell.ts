import { type FSWatcher, utimesSync, watch } from 'node:fs'
import type { Doorbell, Ring } from '../dialect.ts'
import type { DatabaseFile } from './database-file.ts'

/**
 * The companion file that writers touch and readers watch. New times on the -wal file make its next flush write the
 * inode too, and the -shm file is never flushed. But on some systems a watch opens its file, and closing the -shm file
 * would drop this process's locks on it.
 */
const bell = process.platform === 'linux' ? '-shm' : '-wal'

/** A commit's own writes come before it is visible, so an event has to follow them. */
export function announceCommit({ realPath, environment }: DatabaseFile): void {
  const seconds = environment.clock.now() / 1000
  try {
    utimesSync(realPath + bell, seconds, seconds)
  } catch {
    // Only the file's owner may. Readers still poll.
  }
}

/** Rings when that file changes and another connection has committed. */
export function fileDoorbell(file: DatabaseFile, ring: Ring): Doorbell {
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
      watcher = watch(file.realPath + bell, { persistent: false }, look).on('error', stop)
      look()
    } catch (err) {
      if (!warned) file.environment.logger.warn({ err }, "Other processes' writes will show up to a second late")
      warned = true
    }
  }

  return { tend, stop }
}
