import { setMaxListeners } from 'node:events'
import { type Environment, type StorageError, UnavailableError } from '@reconcilekit/core'
import type { Pool, PoolClient } from 'pg'
import type { Query } from '../dialect.ts'
import { timedOut, withDeadline } from './deadline.ts'
import { explain } from './errors.ts'

/** A `Pool` of the package `pg`. It is described by shape, so that these types need no `@types/pg`. */
export interface PostgresPool {
  readonly options: object
  readonly idleCount: number
  connect(): Promise<unknown>
}

/** After a failover, a connection may lead to a standby for as long as it is kept, though the name has moved on. */
const readOnly = '25006'

const ignore = (): void => {}

/** Borrows a connection for one statement at a time, so a pool of any size will do. */
export class Connections {
  readonly #pool: Pool
  readonly #environment: Environment
  readonly #closing = new AbortController()

  constructor(pool: Pool, environment: Environment) {
    this.#pool = pool
    this.#environment = environment
    setMaxListeners(0, this.#closing.signal)
    // An idle connection's failure ends the process unless someone listens.
    pool.on('error', this.#onIdleError)
  }

  /** Without parameters, `sql` may be several statements, which run as one transaction. */
  readonly query: Query = async <Row>(sql: string, parameters: readonly unknown[] = []) => {
    try {
      return await withDeadline(this.#environment.clock, this.#closing.signal, async (inTime) => {
        const connecting = this.#pool.connect()
        const client = await inTime(connecting).catch((error: unknown) => {
          connecting.then((late) => late.release(), ignore)
          throw error
        })
        client.on('error', ignore)
        try {
          const { rows } = await inTime(client.query(sql, [...parameters]))
          client.off('error', ignore).release()
          return rows as Row[]
        } catch (error) {
          const { severity, code } = error as { severity?: string; code?: string }
          if (severity === 'ERROR' && code !== readOnly) client.off('error', ignore).release()
          else discard(client)
          if ((error as StorageError).reason === timedOut) this.#discardIdle()
          throw error
        }
      })
    } catch (error) {
      throw explain(error)
    }
  }

  close(): void {
    this.#closing.abort(new UnavailableError('The storage is closed'))
    this.#pool.off('error', this.#onIdleError)
  }

  readonly #onIdleError = (error: Error): void => {
    this.#environment.logger.debug({ err: explain(error) }, 'An idle connection failed')
  }

  /** What silenced one connection has likely silenced them all, and each would take a whole timeout to find out. */
  #discardIdle(): void {
    for (let count = this.#pool.idleCount; count > 0; count--) {
      this.#pool.connect().then((client) => discard(client.on('error', ignore)), ignore)
    }
  }
}

function discard(client: PoolClient): void {
  client.release(true)
  // A polite goodbye never ends on a dead link.
  client.connection?.stream.destroy()
}
