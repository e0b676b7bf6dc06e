import type { Socket } from 'node:net'
import type { Readable } from 'node:stream'
import { LinkedList } from '@reconcilekit/core/internal'
import type { Settings } from '../options.ts'
import type { Exchange, HttpRequest, HttpResponse, Protocol } from './protocols.ts'

// A connection in use is checked for incoming bytes six times per `deadLinkMs`. Silence is counted in checks rather
// than in time, so that a blocked event loop is not mistaken for a dead link.
const checksPerDeadline = 6
const silentChecksBeforePing = 3
const silentChecksBeforeClose = 5

export interface Connection {
  isIdle(): boolean
  /** Idle and silent for so long that it may be dead, or else closing. */
  isStale(): boolean
  hasRoom(): boolean
  /** `caller.exchange` is the request for as long as it is in flight. */
  send(request: HttpRequest, caller: { exchange: Exchange | undefined }): Promise<HttpResponse>
  /** Takes no more requests, and closes after the last. */
  retire(): void
  destroy(error: Error): void
}

/** A socket that notices when it goes dead. While idle it has no timer, and does not keep the process alive. */
export function monitoredConnection(
  socket: Socket,
  protocol: Protocol,
  { clock, deadLinkMs }: Settings,
  onDead: () => void,
): Connection {
  /** Each request in flight, and its response's body once that has begun. */
  const exchanges = new LinkedList<{ readonly exchange: Exchange; body: Readable | undefined }>()
  const isIdle = (): boolean => exchanges.size === 0
  let retired = false
  let { bytesRead } = socket.unref()
  let lastReadAt = clock.monotonic()
  let cancelCheck: (() => void) | undefined

  function hasReadMore(): boolean {
    if (socket.bytesRead === bytesRead) return false
    bytesRead = socket.bytesRead
    lastReadAt = clock.monotonic()
    return true
  }

  function scheduleCheck(silentChecks: number): void {
    cancelCheck = clock.setTimer(deadLinkMs / checksPerDeadline, () => {
      // On HTTP/1.1 a slow reader pauses the socket, which is not the server's silence.
      const isPaused = !protocol.ping && exchanges.first?.item.body?.readableLength
      const silent = hasReadMore() || isPaused ? 0 : silentChecks + 1
      if (silent === silentChecksBeforePing) protocol.ping?.()
      if (silent < silentChecksBeforeClose) return scheduleCheck(silent)
      destroy(new Error(`the connection carried nothing for about ${deadLinkMs / 1000} s`))
      onDead()
    })
  }

  function destroy(error: Error): void {
    cancelCheck?.()
    for (const { exchange, body } of exchanges.items()) (body ?? exchange).destroy(error)
    socket.destroy()
  }

  return {
    isIdle,
    isStale: () => isIdle() && (protocol.capacity === 0 || clock.monotonic() - lastReadAt > deadLinkMs),
    hasRoom: () => !retired && !socket.destroyed && exchanges.size < protocol.capacity,
    destroy,
    send(request, caller) {
      const { promise, resolve, reject } = Promise.withResolvers<HttpResponse>()
      const respond = (response: HttpResponse): void => {
        link.item.body = response.body
        resolve(response)
      }
      const exchange = protocol.send(request, respond, reject)
      caller.exchange = exchange
      if (isIdle()) {
        socket.ref()
        scheduleCheck(0)
      }
      const link = exchanges.add({ exchange, body: undefined })
      exchange.on('close', () => {
        if (caller.exchange === exchange) caller.exchange = undefined
        if (!link.item.body) reject(new Error('the connection closed before an answer came'))
        exchanges.remove(link)
        if (!isIdle()) return
        cancelCheck?.()
        hasReadMore()
        if (retired || protocol.capacity === 0) socket.destroy()
        else socket.unref()
      })
      return promise
    },
    retire() {
      retired = true
      if (isIdle()) socket.destroy()
    },
  }
}
