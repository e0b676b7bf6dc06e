import { randomInt } from 'node:crypto'
import { once } from 'node:events'
import { type AddressInfo, createServer, type Server } from 'node:net'

export const loopback = '127.0.0.1'

/** Listens on loopback, by default on a port that the system picks, and returns the port. */
export async function listen(server: Server, port = 0): Promise<number> {
  await once(server.listen(port, loopback), 'listening')
  return (server.address() as AddressInfo).port
}

/** It lies below the ephemeral range, so that no outgoing connection takes it while its server restarts. */
export async function freePort(): Promise<number> {
  for (;;) {
    const probe = createServer()
    try {
      const port = await listen(probe, randomInt(12_000, 32_000))
      await once(probe.close(), 'close')
      return port
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error
    }
  }
}
