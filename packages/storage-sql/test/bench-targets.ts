import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { startPostgres } from '@reconcilekit/test-servers'
import pg from 'pg'
import { postgresAddress, sqliteAddress } from './addresses.ts'

// The bare write is the cheapest durable one: a single prepared insert that commits by itself.
const table = 'CREATE TABLE bare (key text PRIMARY KEY, value text)'

export const targets = [
  {
    name: 'sqlite',
    async start() {
      const folder = mkdtempSync(join(tmpdir(), 'reconcilekit-bench-'))
      const database = new DatabaseSync(join(folder, 'bare.db'))
      database.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; ${table}`)
      const insert = database.prepare('INSERT INTO bare VALUES (?, ?)')
      return {
        store: sqliteAddress(join(folder, 'store.db')),
        bare: { write: (key, value) => insert.run(key, value), close: () => database.close() },
        stop: () => rmSync(folder, { recursive: true }),
      }
    },
  },
  {
    name: 'postgres',
    async start() {
      const server = await startPostgres()
      await server.sql(table)
      const pool = new pg.Pool({ connectionString: server.url }).on('error', () => {})
      const write = (...values) => pool.query({ name: 'bare', text: 'INSERT INTO bare VALUES ($1, $2)', values })
      return {
        store: postgresAddress({ url: server.url }),
        bare: { write, close: () => pool.end() },
        stop: () => server.stop(),
      }
    },
  },
]
