// Run this once for a new format, with PostgreSQL's programs on PATH. Older fixtures never change.
import { execFileSync } from 'node:child_process'
import { existsSync, writeFileSync } from 'node:fs'
import { writeFixture } from '@reconcilekit/store-trials'
import { startPostgres } from '@reconcilekit/test-servers'
import { format } from '../src/format.ts'
import { postgresStorage, sqliteStorage } from '../src/index.ts'

const base = `${import.meta.dirname}/fixtures/format-${format}`
if (existsSync(`${base}.sqlite`)) throw new Error(`Format ${format} already has its fixtures`)

const server = await startPostgres()
for (const storage of [await sqliteStorage({ path: `${base}.sqlite` }), await postgresStorage({ url: server.url })]) {
  await writeFixture(storage)
  await storage.close()
}
const dump = execFileSync('pg_dump', ['--inserts', '--no-owner', server.url], { encoding: 'utf8' })
// Without psql's own commands, and the settings that older servers lack, any client can load it.
writeFileSync(
  `${base}.postgres.sql`,
  dump.replace(/^(\\|--|SET transaction_timeout).*\n/gm, '').replace(/\n{3,}/g, '\n\n'),
)
await server.stop()
