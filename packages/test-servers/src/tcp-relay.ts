import { once } from 'node:events'
import { connect, createServer, type Socket } from 'node:net'
import { listen, loopback } from './ports.ts'

export interface Relay {
  /** The server's URL, with the relay's address in it. */
  readonly url: string
  readonly port: number
  /** Connections from clients: those open now, and all that were ever made. */
  readonly connections: { readonly open: number; readonly total: number }
  /** Carries nothing more in either direction, and leaves the sockets open. `'existing'` spares new connections. */
  silence(which?: 'all' | 'existing'): void
  /** Ends the silence, and delivers what was held back on connections that are still open. */
  resume(): void
  /** Resets every connection. New ones are still accepted. */
  cutConnections(): void
  stop(): Promise<void>
}

/** One client's connection, and the relay's own to the server. */
class Link {
  readonly #client: Socket
  /** What is to happen when the silence ends; undefined outside one. */
  #held: (() => void)[] | undefined

  constructor(client: Socket, server: Socket) {
    this.#client = client
    for (const [from, to] of [
      [client, server],
      [server, client],
    ] as const) {
      from.on('data', (chunk) => this.#pass(() => to.write(chunk) || from.pause()))
      to.on('drain', () => from.resume())
    }
    server.on('end', () => this.#pass(() => client.end()))
    server.on('error', () => this.#pass(() => this.cut()))
    client.on('error', () => server.destroy())
    client.on('close', () => server.destroySoon())
  }

  silence(): void {
    this.#held ??= []
  }

  resume(): void {
    const held = this.#held ?? []
    this.#held = undefined
    for (const step of held) step()
  }

  cut(): void {
    // A socket that is already closing cannot be reset.
    if (this.#client.writable) this.#client.resetAndDestroy()
    else this.#client.destroy()
  }

  #pass(step: () => void): void {
    if (this.#held) this.#held.push(step)
    else step()
  }
}

export async function startTcpRelay(target: string): Promise<Relay> {
  const url = URL.parse(target)
  if (!url?.port || ![loopback, 'localhost', '[::1]'].includes(url.hostname)) {
    throw new TypeError(`A relay needs the URL of a server on loopback, with a port, such as http://${loopback}:2379`)
  }
  const upstream = { host: url.hostname.replace(/^\[|\]$/g, ''), port: Number(url.port), noDelay: true }
  const links = new Set<Link>()
  const sockets = new Set<Socket>()
  let total = 0
  let silent = false

  const listener = createServer({ noDelay: true }, (client) => {
    const server = connect(upstream)
    const link = new Link(client, server)
    if (silent) link.silence()
    total++
    links.add(link)
    sockets.add(server)
    client.on('close', () => links.delete(link))
    server.on('close', () => sockets.delete(server))
  })
  const port = await listen(listener)
  url.host = `${loopback}:${port}`

  const cutConnections = (): void => links.forEach((link) => link.cut())
  return {
    url: target.endsWith('/') ? url.href : url.href.replace(/\/$/, ''),
    port,
    connections: {
      get open() {
        return links.size
      },
      get total() {
        return total
      },
    },
    silence(which = 'all') {
      silent = which === 'all'
      for (const link of links) link.silence()
    },
    resume() {
      silent = false
      for (const link of links) link.resume()
    },
    cutConnections,
    async stop() {
      const closed = once(listener.close(), 'close')
      cutConnections()
      for (const socket of sockets) socket.destroy()
      await closed
    },
  }
}
