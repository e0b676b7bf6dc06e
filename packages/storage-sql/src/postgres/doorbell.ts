import type { Socket } from 'node:net'
import type { Environment } from '@reconcilekit/core'
import type { Client } from 'pg'
import type { Doorbell, Ring } from '../dialect.ts'
import { withDeadline } from './deadline.ts'
import { explain } from './errors.ts'

/** The time between checks of the connection, and between attempts at making one. */
const checkMs = 3000

/** Listens on a connection of its own, since one that was held from a small pool would starve the reads. */
export function listeningDoorbell(
  newClient: () => Client,
  channel: string,
  ring: Ring,
  { clock, logger }: Environment,
): Doorbell {
  let session: { readonly client: Client; readonly ended: AbortController } | undefined
  let checkAt = -Infinity
  let warned = false

  function hangUp(): void {
    session?.ended.abort()
    void session?.client.end()
    session?.client.connection.stream.destroy()
    session = undefined
  }

  function fail(client: Client | undefined, error: unknown): void {
    if (client !== session?.client) return
    hangUp()
    checkAt = clock.monotonic() + checkMs
    if (!warned) logger.warn({ err: explain(error) }, "Other processes' writes will show up to a second late for now")
    warned = true
  }

  async function check(): Promise<void> {
    const isNew = !session
    const { client, ended } = (session ??= { client: newClient(), ended: new AbortController() })
    await withDeadline(clock, ended.signal, async (inTime) => {
      if (isNew) {
        client.on('error', (error) => fail(client, error)).on('notification', ({ payload }) => ring(payload))
        await inTime(client.connect())
        ;(client.connection.stream as Socket).unref()
      }
      // Repeating it changes nothing, and shows that the link is alive.
      await inTime(client.query(`LISTEN ${channel}`))
    })
    if (client !== session?.client) return
    checkAt = clock.monotonic() + checkMs
    warned = false
    if (isNew) ring()
  }

  return {
    tend() {
      if (clock.monotonic() < checkAt) return
      checkAt = Infinity
      const checking = check()
      const client = session?.client
      checking.catch((error: unknown) => fail(client, error))
    },
    stop() {
      hangUp()
      checkAt = -Infinity
    },
  }
}
