import { UnsupportedError } from '@reconcilekit/core'
import { checkTables, type Column, createTables, type Tables } from '../format.ts'
import { newToken } from '../revision.ts'
import { corrupt, type DatabaseFile } from './database-file.ts'

/** An index takes its column's collation, and only an index shows it. */
const columnsSql = `
  SELECT relation.name AS relation, field.name,
    (SELECT coll = 'BINARY' COLLATE NOCASE FROM pragma_index_xinfo(relation.name || '_by_key') WHERE name = field.name) AS bytewise
  FROM (SELECT $1 AS name UNION SELECT $2) AS relation, pragma_table_info(relation.name) AS field`

/** Checks the store, or creates it. A file that is refused has not been changed. */
export async function prepareTables(file: DatabaseFile, tables: Tables, random: () => number): Promise<void> {
  const columns = (): Column[] => file.all(columnsSql, [tables.meta, tables.log])
  const found = await file.whenFree(columns)
  if (found.length > 0) {
    await checkTables(tables, found, file.query)
    // The quick check would pass an index that does not match its table, as an old -wal file on a backup can leave.
    const [verdict] = await file.query<{ integrity_check: string }>(`PRAGMA integrity_check(${tables.log})`)
    if (verdict?.integrity_check !== 'ok') throw corrupt(file.path)
  }

  const [journal] = await file.query<{ journal_mode: string }>('PRAGMA journal_mode = WAL')
  if (journal?.journal_mode !== 'wal') throw new UnsupportedError(`${file.path} is on a disk that cannot hold a WAL`)
  await file.whenFree(() =>
    file.script(`PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA journal_size_limit = ${16 * 2 ** 20}`),
  )
  if (found.length > 0) return

  await file.transaction(() => {
    if (columns().length > 0) return
    file.script(createTables(tables, { integer: 'INTEGER', byteOrder: 'BINARY' }, newToken(random)))
  })
  // The guard needs to find the tables in the main file.
  await file.query('PRAGMA wal_checkpoint(PASSIVE)')
  await checkTables(tables, await file.whenFree(columns), file.query)
}
