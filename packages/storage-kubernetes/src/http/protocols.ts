import { once } from 'node:events'
import type { IncomingHttpHeaders } from 'node:http'
import http2 from 'node:http2'
import type { Socket } from 'node:net'
import type { Readable, Writable } from 'node:stream'
import type { TLSSocket } from 'node:tls'
import { http } from './node-http.ts'

export interface HttpRequest {
  readonly method: string
  readonly path: string
  /** Names and values in turn, the form that Node sends with the least copying. */
  readonly headers: readonly string[]
  readonly body: string | Buffer | undefined
}

export interface HttpResponse {
  readonly status: number
  readonly headers: IncomingHttpHeaders
  readonly body: Readable
}

/** The request was never sent, or the server turned it away unread, so even a write may be sent again. */
export class RefusedRequestError extends Error {
  override readonly name = 'RefusedRequestError'
}

/** A request in flight. It emits `close` when it no longer occupies the connection. */
export type Exchange = Writable

/** One version of HTTP, spoken on one socket. */
export interface Protocol {
  /** How many requests it takes at once; zero when it is closing. */
  readonly capacity: number
  /** Makes a live server send something. HTTP/1.1 has no such means. */
  readonly ping?: () => void
  send(request: HttpRequest, respond: (response: HttpResponse) => void, fail: (error: Error) => void): Exchange
}

/** Picks the version that the TLS handshake agreed on. */
export async function negotiate(socket: Socket, url: URL, signal: AbortSignal): Promise<Protocol> {
  return (socket as Partial<TLSSocket>).alpnProtocol === 'h2' ? multiplexed(socket, url, signal) : serial(socket, url)
}

/** How far the server may run ahead of a reader. The default of 64 KiB would throttle lists on a long link. */
const streamWindowBytes = 2 ** 20

async function multiplexed(socket: Socket, url: URL, signal: AbortSignal): Promise<Protocol> {
  const session = http2.connect(url.origin, {
    createConnection: () => socket,
    settings: { initialWindowSize: streamWindowBytes, enablePush: false },
    // In megabytes. Bodies that wait to be sent count, and past the limit Node fails requests.
    maxSessionMemory: 4096,
  })
  // Each stream emits the error too.
  session.on('error', () => {})
  const [settings] = await Promise.race([once(session, 'remoteSettings', { signal }), once(session, 'close')])
  if (!settings || session.destroyed) throw new Error('the server closed the connection')
  session.setLocalWindowSize(64 * streamWindowBytes)
  let maxStreams = (settings as http2.Settings).maxConcurrentStreams!
  session.on('remoteSettings', (changed: http2.Settings) => (maxStreams = changed.maxConcurrentStreams!))

  return {
    get capacity() {
      return session.closed || session.destroyed ? 0 : Math.max(1, maxStreams)
    },
    ping() {
      if (!session.destroyed) session.ping(() => {})
    },
    send({ method, path, headers, body }, respond, fail) {
      const stream = session.request([':method', method, ':path', path, ...headers], { endStream: !body })
      stream.on('response', (head) => respond({ status: head[':status']!, headers: head, body: stream }))
      stream.on('error', (error: Error) => {
        fail(stream.rstCode === http2.constants.NGHTTP2_REFUSED_STREAM ? new RefusedRequestError(error.message) : error)
      })
      return body ? stream.end(body) : stream
    },
  }
}

function serial(socket: Socket, url: URL): Protocol {
  const agent = new http.Agent({ keepAlive: true, maxSockets: 1 })
  agent.createConnection = (_, done) => {
    if (socket.writable) return socket
    done!(new Error('the server closed the connection'), socket)
    return undefined
  }
  return {
    get capacity() {
      return socket.writable ? 1 : 0
    },
    send({ method, path, headers, body }, respond, fail) {
      const request = http.request({ method, path, headers: ['host', url.host, ...headers], agent }, (reply) =>
        respond({ status: reply.statusCode!, headers: reply.headers, body: reply.on('error', fail) }),
      )
      // Node drops an unsent request when its socket has unread bytes, as a new one may: TLS session tickets.
      let unsent = true
      request.once('socket', () => (unsent = false))
      request.on('error', (error) => fail(unsent ? new RefusedRequestError(error.message) : error))
      // Node joins the headers to a string, and would then encode them as UTF-8 too.
      return request.end(typeof body === 'string' ? Buffer.from(body) : body)
    },
  }
}
