import { parseJson, sleep, StorageError, toError, UnavailableError } from '@reconcilekit/core'
import { Call, Calls } from './call.ts'
import { type ClusterConfig, isLoopback } from './config/cluster-config.ts'
import { type CredentialProvider, credentialProvider } from './config/credential-provider.ts'
import { encodeBody } from './wire.ts'
import { errorOf, type Failure, failureOf, hideToken, type Operation } from './errors.ts'
import { BodyTooLargeError, readText } from './http/body.ts'
import { isForwarded, proxyHeaders, UntrustedServerError } from './http/dial.ts'
import { http } from './http/node-http.ts'
import { connectionPool, type Pool } from './http/pool.ts'
import { type HttpRequest, type HttpResponse, RefusedRequestError } from './http/protocols.ts'
import type { Settings } from './options.ts'
import { type WarningLog, warningLog } from './warnings.ts'

export interface ApiRequest extends Operation {
  readonly path: string
  /** @default 'application/json' */
  readonly accept?: string
  /** @default 'application/json' */
  readonly contentType?: string
  readonly gzip?: boolean
  readonly body?: object
  /** Throws at once when the server answers with Retry-After. */
  readonly noRetry?: boolean
  readonly maxBytes?: number
  /** @default parseJson */
  readonly parse?: (text: string) => unknown
}

/** Longer waits are left to the caller, which can report them in its health. */
const retryBudget = { retries: 3, totalMs: 5000 }

/** Sends authenticated requests, and turns every failure into a StorageError. */
export class ApiClient {
  readonly settings: Settings
  readonly #url: URL
  /** What comes before each request's path. */
  readonly #prefix: string
  readonly #headers: string[] = []
  /** Sent when there is no token. */
  readonly #basicAuthorization: string | undefined
  readonly #credentialProvider: CredentialProvider
  readonly pool: Pool
  readonly #logWarnings: WarningLog
  readonly #calls: Calls
  closed = false

  constructor(config: ClusterConfig, userAgent: string, settings: Settings) {
    const { url, token, tokenFile, plugin, headers } = config
    if (url.protocol === 'http:' && !isLoopback(url) && (token ?? tokenFile ?? plugin ?? headers?.authorization)) {
      throw new Error(`credentials would travel unencrypted to ${url.origin}; use https`)
    }
    const forwarding = isForwarded(config) && proxyHeaders(config.proxy!)
    this.#prefix = (forwarding ? url.origin : '') + url.pathname.replace(/\/+$/, '')
    for (const [name, values] of Object.entries({ 'user-agent': userAgent, ...headers, ...forwarding })) {
      for (const value of [values].flat()) {
        http.validateHeaderValue(name, value)
        if (name === 'authorization') this.#basicAuthorization = value
        else this.#headers.push(name, value)
      }
    }
    this.settings = settings
    this.#url = url
    this.#calls = new Calls(settings.clock, settings.requestTimeoutMs)
    this.#credentialProvider = credentialProvider(config, settings)
    this.pool = connectionPool(config, settings)
    this.#logWarnings = warningLog(settings)
  }

  /** Throws for the faults that a retry cannot fix: unusable credentials, and a server that is not trusted. */
  async verify(): Promise<void> {
    const { requestTimeoutMs, deadLinkMs } = this.settings
    const loading = this.begin('get credentials', requestTimeoutMs)
    const { tls } = await this.#credentialProvider.load(loading.signal).finally(() => loading.end())
    await this.pool.open(tls, undefined, deadLinkMs / 5).catch((error: unknown) => {
      if (error instanceof UntrustedServerError) throw error
    })
  }

  /** Starts a call, which aborts after `timeoutMs`, with `signal`, or when the storage closes. */
  begin(what: string, timeoutMs: number, signal?: AbortSignal): Call {
    const call = new Call(this.#calls, what, timeoutMs, signal)
    if (this.closed) call.abort(closedError(false))
    return call
  }

  /** Returns the answer, which has passed `isExpected`. */
  async json<T>(request: ApiRequest, isExpected: (body: unknown) => body is T, signal?: AbortSignal): Promise<T> {
    const call = this.begin(request.what, this.settings.requestTimeoutMs, signal)
    try {
      const { parse = parseJson } = request
      const body = parse(await readText(await this.open(request, call), request.maxBytes))
      if (isExpected(body)) return body
      throw new UnavailableError(`Cannot ${request.what}: the answer was cut short, or is not from Kubernetes`, {
        mayHaveWritten: call.mayHaveWritten,
      })
    } catch (error) {
      throw error instanceof BodyTooLargeError ? error : this.toStorageError(error, request.what, call)
    } finally {
      call.end()
    }
  }

  /** Returns a successful response, unread. A write is sent again only when the server is known to have ignored it. */
  async open(request: ApiRequest, call: Call): Promise<HttpResponse> {
    const body = request.body && encodeBody(request.body, request.contentType)
    let refreshed = false
    let waitedMs = 0
    for (let retries = 0; ; retries++) {
      const credentials = this.#credentialProvider.fresh() ?? (await this.#credentialProvider.load(call.signal))
      const { token, tls } = credentials
      let response: HttpResponse
      try {
        let connection
        while (!(connection = this.pool.find(tls))) await this.pool.grow(tls, call.signal)
        call.throwIfAborted()
        call.mayHaveWritten = request.method !== 'GET'
        response = await connection.send(this.#build(request, body, token), call)
      } catch (error) {
        if (error instanceof RefusedRequestError) call.mayHaveWritten = false
        if (error instanceof RefusedRequestError && retries < retryBudget.retries) continue
        // The handshake may have failed over a certificate that has since been replaced.
        if (!call.aborted) this.#credentialProvider.expire()
        throw error
      }
      const { warning } = response.headers
      if (warning) this.#logWarnings(hideToken(warning, token), request)
      if (response.status < 300) return response

      if (response.status === 401 || response.status === 429) call.mayHaveWritten = false
      const failure = await this.#readFailure(response, token)
      const { code, retryAfterMs = Infinity } = failure
      if (code === 401 && !refreshed) {
        refreshed = true
        this.#credentialProvider.expire(credentials)
        continue
      }
      const repeatable = !request.noRetry && (code === 429 || (code >= 500 && request.method === 'GET'))
      if (!repeatable || retries >= retryBudget.retries || (waitedMs += retryAfterMs) > retryBudget.totalMs) {
        throw errorOf(failure, request)
      }
      await sleep(this.settings.clock, retryAfterMs * (1 + this.settings.random() / 4), call.signal)
    }
  }

  /** What to throw for something that went wrong during a call. */
  toStorageError(thrown: unknown, what: string, { aborted, mayHaveWritten }: Call): unknown {
    if (aborted) return aborted.reason
    if (thrown instanceof StorageError) return thrown
    const cause: NodeJS.ErrnoException = toError(thrown)
    const message = `Cannot ${what} at ${this.#url.origin}: ${cause.message || cause.code}`
    return new UnavailableError(message, { unreachable: true, mayHaveWritten, cause })
  }

  close(): void {
    this.closed = true
    for (const call of this.#calls.all()) call.abort(closedError(call.mayHaveWritten))
    this.pool.close(closedError(true))
  }

  #build(request: ApiRequest, body: HttpRequest['body'], token: string | undefined): HttpRequest {
    const { accept = 'application/json', contentType = 'application/json' } = request
    const headers = ['accept', accept, ...this.#headers]
    const authorization = token ? `Bearer ${token}` : this.#basicAuthorization
    if (authorization) headers.push('authorization', authorization)
    if (request.gzip) headers.push('accept-encoding', 'gzip')
    if (body) headers.push('content-type', contentType, 'content-length', String(Buffer.byteLength(body)))
    return { method: request.method, path: this.#prefix + request.path, headers, body }
  }

  async #readFailure(response: HttpResponse, token: string | undefined): Promise<Failure> {
    const text = await readText(response, 2 ** 24).catch(() => '')
    const { 'retry-after': after = '' } = response.headers
    const delayMs = /^\d+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - this.settings.clock.now()
    return failureOf(response.status, parseJson(text), Number.isNaN(delayMs) ? undefined : Math.max(0, delayMs), token)
  }
}

function closedError(mayHaveWritten: boolean): Error {
  return new UnavailableError('The storage is closed', { mayHaveWritten })
}
