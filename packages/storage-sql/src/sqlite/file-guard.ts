import { type BigIntStats, statSync } from 'node:fs'
import type * as Sqlite from 'node:sqlite'
import { pathToFileURL } from 'node:url'
import { type Logger, UnavailableError } from '@reconcilekit/core'
import type { Tables } from '../format.ts'

/** Each of these lies in one page, so it can be read while a checkpoint is writing others. */
interface Marks {
  readonly schema: number
  readonly head: number
}

/**
 * Notices a file that was deleted, replaced or overwritten behind SQLite's back. SQLite would carry on, writing to a
 * file that nobody will open again or mixing the pages of two. Neither can be mended from here, as the -wal file and
 * other processes still belong to the old file, so every later call fails.
 */
export class FileGuard {
  readonly #sqlite: typeof Sqlite
  readonly #path: string
  readonly #tables: Tables
  readonly #logger: Logger
  readonly #opened: BigIntStats
  #modifiedNs: bigint | undefined
  /** Those of the main file alone, without the -wal file. */
  #marks: Marks | undefined
  #failure: UnavailableError | undefined

  constructor(sqlite: typeof Sqlite, path: string, tables: Tables, logger: Logger) {
    this.#sqlite = sqlite
    this.#path = path
    this.#tables = tables
    this.#logger = logger
    this.#opened = statSync(path, { bigint: true })
  }

  check(live: Sqlite.DatabaseSync): void {
    if (this.#failure) throw this.#failure
    const now = statSync(this.#path, { bigint: true, throwIfNoEntry: false })
    if (now?.ino !== this.#opened.ino || now.dev !== this.#opened.dev) this.#fail(now ? 'replaced' : 'deleted or moved')
    if (now.mtimeNs === this.#modifiedNs) return
    if (this.#wasOverwritten(live)) this.#fail('overwritten')
    this.#modifiedNs = now.mtimeNs
  }

  /**
   * Checkpoints only move the main file forward. Whatever else SQLite does to it, such as a restore by the backup API,
   * changes the schema version that the live connection sees.
   */
  #wasOverwritten(live: Sqlite.DatabaseSync): boolean {
    const before = this.#marks
    const now = this.#peek()
    if (!now) return false
    const current = this.#read(live)
    if (!current) return false
    if (before?.schema === current.schema && (now.schema !== before.schema || now.head < before.head)) return true
    this.#marks = { schema: now.schema, head: Math.min(now.head, current.head) }
    return false
  }

  #peek(): Marks | undefined {
    const url = pathToFileURL(this.#path)
    url.search = 'immutable=1'
    const mainFile = new this.#sqlite.DatabaseSync(url, { readOnly: true })
    try {
      return this.#read(mainFile)
    } finally {
      mainFile.close()
    }
  }

  #read(database: Sqlite.DatabaseSync): Marks | undefined {
    try {
      const sql = `SELECT schema_version AS schema, head FROM pragma_schema_version, ${this.#tables.meta}`
      return database.prepare(sql).get() as Marks | undefined
    } catch {
      // The file is new, or in the middle of a checkpoint.
      return undefined
    }
  }

  #fail(how: string): never {
    const advice =
      "To restore a backup, use SQLite's backup API, or else stop every process that uses the file, " +
      'delete it with its -wal and -shm files, and copy the backup there'
    this.#failure = new UnavailableError(`${this.#path} was ${how} while in use. ${advice}`, { reason: 'FileReplaced' })
    this.#logger.error({ err: this.#failure }, 'The store has stopped working')
    throw this.#failure
  }
}
