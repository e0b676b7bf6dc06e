import { pipeline, type Readable } from 'node:stream'
import { StringDecoder } from 'node:string_decoder'
import { createGunzip } from 'node:zlib'
import type { HttpResponse } from './protocols.ts'

export class BodyTooLargeError extends Error {
  override readonly name = 'BodyTooLargeError'
}

/** Decodes as the bytes arrive, which costs less than joining them first. Events cost less than `for await`. */
export function readText({ headers, body }: HttpResponse, maxBytes = Infinity): Promise<string> {
  const source: Readable = headers['content-encoding'] === 'gzip' ? pipeline(body, createGunzip(), () => {}) : body
  // Node keeps each HTTP/2 stream and its listeners until a full garbage collection, so they must let go of the text.
  let result: PromiseWithResolvers<string> | undefined = Promise.withResolvers()
  const { promise } = result
  /** Needed only once a chunk may have ended inside a character. */
  let decoder: StringDecoder | undefined
  let text = ''
  let bytes = 0
  source.on('data', (chunk: Buffer) => {
    bytes += chunk.length
    if (bytes > maxBytes) source.destroy(new BodyTooLargeError(`the answer is larger than ${maxBytes} bytes`))
    if (chunk[chunk.length - 1]! > 0x7f) decoder ??= new StringDecoder()
    text += decoder ? decoder.write(chunk) : chunk.toString()
  })
  const settle = (): void => {
    if (!result) return
    if (source.readableEnded && bytes <= maxBytes) result.resolve(text)
    else result.reject(source.errored ?? new Error('the answer was cut short'))
    result = undefined
    text = ''
  }
  source.on('end', settle).on('error', settle).on('close', settle)
  if (source.destroyed) settle()
  return promise
}
