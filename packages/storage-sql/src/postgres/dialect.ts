import { backoffMs, type Environment, sleep, type StorageError } from '@reconcilekit/core'
import { type Dialect, type Query, timeoutMs } from '../dialect.ts'
import type { Tables } from '../format.ts'
import { freedRows, raiseFloor } from '../statements.ts'
import { topicOf } from '../wakeups.ts'
import { lockTimeout } from './schema.ts'

const serializationFailure = '40001'

export function postgresStatements(
  attempt: Query,
  tables: Tables,
  { clock, random }: Environment,
): Pick<Dialect, 'query' | 'append' | 'moveFloor'> {
  /** Under a stricter default than READ COMMITTED, a statement that had to wait is rolled back, and can run again. */
  const query: Query = async (sql, parameters) => {
    const deadline = clock.monotonic() + timeoutMs
    for (let failures = 1; ; failures++) {
      try {
        return await attempt(sql, parameters)
      } catch (error) {
        if ((error as StorageError).reason !== serializationFailure || clock.monotonic() >= deadline) throw error
      }
      await sleep(clock, backoffMs({ baseMs: 1, maxMs: 16 }, failures, random))
    }
  }

  return {
    query,
    async append(commits) {
      const json = JSON.stringify(commits.map((commit) => ({ ...commit, topic: topicOf(commit.key) })))
      const [row] = await query<{ sequences: string | null }>(`SELECT ${tables.prefix}_append($1) AS sequences`, [json])
      return row!.sequences === null ? undefined : (JSON.parse(row!.sequences) as (number | null)[])
    },
    async moveFloor(from, to) {
      await query(`
        SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
        SET LOCAL lock_timeout = ${lockTimeout};
        WITH raised AS (${raiseFloor(tables, `${from}`, `${to}`)} RETURNING floor)
        DELETE FROM ${tables.log}
        WHERE sequence = ANY (ARRAY(${freedRows(tables, `${from}`, `${to}`)})) AND EXISTS (SELECT FROM raised)`)
    },
  }
}
