import { pipeline } from 'node:stream'
import { StringDecoder } from 'node:string_decoder'
import { createGunzip } from 'node:zlib'
import type { HttpResponse } from './protocols.ts'

export class BodyTooLargeError extends Error {
  override readonly name = 'BodyTooLargeError'
}

/** Decodes as the bytes arrive, which costs less than joining them first. */
export async function readText({ headers, body }: HttpResponse, maxBytes = Infinity): Promise<string> {
  const source = headers['content-encoding'] === 'gzip' ? pipeline(body, createGunzip(), () => {}) : body
  const decoder = new StringDecoder()
  let text = ''
  let bytes = 0
  for await (const chunk of source as AsyncIterable<Buffer>) {
    if ((bytes += chunk.length) > maxBytes) throw new BodyTooLargeError(`the answer is larger than ${maxBytes} bytes`)
    text += decoder.write(chunk)
  }
  return text
}
