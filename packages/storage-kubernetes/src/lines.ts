const newline = 0x0a

/** Splits bytes into lines. A line is decoded only when whole, so a chunk may end anywhere, even in a character. */
export class Lines {
  readonly #maxBytes: number
  readonly #tooLong: () => Error
  #chunk: Buffer = Buffer.alloc(0)
  #offset = 0
  #fragments: Buffer[] = []
  #fragmentBytes = 0

  constructor(maxBytes: number, tooLong: () => Error) {
    this.#maxBytes = maxBytes
    this.#tooLong = tooLong
  }

  /** Call it only after `next` has given undefined. */
  feed(chunk: Buffer): void {
    this.#chunk = chunk
    this.#offset = 0
  }

  /** The next whole line, or undefined when more bytes are needed. */
  next(): string | undefined {
    const chunk = this.#chunk
    const start = this.#offset
    if (start === chunk.length) return undefined
    const found = chunk.indexOf(newline, start)
    const end = found < 0 ? chunk.length : found
    if (this.#fragmentBytes + end - start > this.#maxBytes) throw this.#tooLong()
    this.#offset = found < 0 ? end : end + 1
    if (found >= 0 && this.#fragmentBytes === 0) return chunk.toString('utf8', start, end)

    this.#fragments.push(chunk.subarray(start, end))
    this.#fragmentBytes += end - start
    if (found < 0) return undefined
    const line = Buffer.concat(this.#fragments).toString()
    this.#fragments = []
    this.#fragmentBytes = 0
    return line
  }
}
