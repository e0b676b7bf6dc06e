import type { Socket } from 'node:net'
import type { Readable } from 'node:stream'
import type { Settings } from '../options.ts'
import type { Exchange, HttpRequest, HttpResponse, Protocol } from './protocols.ts'

// A busy connection is looked at six times per `deadLinkMs`. Counting looks instead of time means that a stall of
// this process cannot pass for the server's silence.
const looksPerDeadline = 6
const quietLooksToPing = 3
const quietLooksToDie = 5

/** A socket that notices when it goes dead. While idle it has no timer, and does not keep the process alive. */
export class Connection {
  readonly #socket: Socket
  readonly #protocol: Protocol
  readonly #settings: Settings
  readonly #onDead: () => void
  /** Each request in flight, and its response's body once that has begun. */
  readonly #exchanges = new Map<Exchange, Readable | undefined>()
  #retired = false
  #bytesRead: number
  #heardAt: number
  #cancelLook: (() => void) | undefined

  constructor(socket: Socket, protocol: Protocol, settings: Settings, onDead: () => void) {
    this.#socket = socket.unref()
    this.#protocol = protocol
    this.#settings = settings
    this.#onDead = onDead
    this.#bytesRead = socket.bytesRead
    this.#heardAt = settings.clock.monotonic()
  }

  get multiplexed(): boolean {
    return this.#protocol.ping !== undefined
  }

  get idle(): boolean {
    return this.#exchanges.size === 0
  }

  /** Idle and silent for so long that it may have died unnoticed, or else closing. */
  get stale(): boolean {
    const { clock, deadLinkMs } = this.#settings
    return this.idle && (this.#protocol.capacity === 0 || clock.monotonic() - this.#heardAt > deadLinkMs)
  }

  get hasRoom(): boolean {
    return !this.#retired && !this.#socket.destroyed && this.#exchanges.size < this.#protocol.capacity
  }

  send(request: HttpRequest, signal: AbortSignal): Promise<HttpResponse> {
    return new Promise((resolve, reject) => {
      let responded = false
      const respond = (response: HttpResponse): void => {
        responded = true
        this.#exchanges.set(exchange, response.body)
        resolve(response)
      }
      const exchange = this.#protocol.send(request, signal, respond, reject)
      if (this.idle) {
        this.#socket.ref()
        this.#lookLater(0)
      }
      this.#exchanges.set(exchange, undefined)
      exchange.once('close', () => {
        if (!responded) reject(new Error('the connection closed before an answer came'))
        this.#release(exchange)
      })
    })
  }

  /** Takes no more requests, and closes after the last. */
  retire(): void {
    this.#retired = true
    if (this.idle) this.#socket.destroy()
  }

  destroy(error: Error): void {
    this.#cancelLook?.()
    for (const [exchange, body] of this.#exchanges) (body ?? exchange).destroy(error)
    this.#socket.destroy()
  }

  #release(exchange: Exchange): void {
    this.#exchanges.delete(exchange)
    if (!this.idle) return
    this.#cancelLook?.()
    this.#heardMore()
    if (this.#retired || this.#protocol.capacity === 0) this.#socket.destroy()
    else this.#socket.unref()
  }

  #heardMore(): boolean {
    if (this.#socket.bytesRead === this.#bytesRead) return false
    this.#bytesRead = this.#socket.bytesRead
    this.#heardAt = this.#settings.clock.monotonic()
    return true
  }

  #lookLater(quietSoFar: number): void {
    const { clock, deadLinkMs } = this.#settings
    this.#cancelLook = clock.setTimer(deadLinkMs / looksPerDeadline, () => {
      // On HTTP/1.1 a slow reader stops the socket.
      const heldUp = !this.multiplexed && this.#exchanges.values().next().value?.readableLength
      const quiet = this.#heardMore() || heldUp ? 0 : quietSoFar + 1
      if (quiet === quietLooksToPing) this.#protocol.ping?.()
      if (quiet < quietLooksToDie) return this.#lookLater(quiet)
      this.destroy(new Error(`the connection carried nothing for about ${deadLinkMs / 1000} s`))
      this.#onDead()
    })
  }
}
