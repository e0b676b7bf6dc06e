import fs from 'node:fs'
import { dirname } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { parseJson } from '@reconcilekit/core'

/** A file of JSON lines that one process at a time may use. Every change is on disk before its method returns. */
export class Journal {
  readonly #path: string
  readonly #lock: DatabaseSync
  /** Where the last whole line ends. Anything beyond it is a write that was never acknowledged. */
  #size = 0

  constructor(path: string) {
    fs.appendFileSync(path, '', { mode: 0o600 })
    // Links to one file must share its lock, and survive `replace`.
    this.#path = fs.realpathSync(path)
    // Node has no flock, but SQLite takes the system's file lock, which a crash releases.
    this.#lock = new DatabaseSync(`${this.#path}.lock`)
    try {
      this.#lock.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE')
    } catch (cause) {
      this.close()
      throw new Error(`Cannot lock ${path}: is it already open, here or in another process?`, { cause })
    }
  }

  /** Returns undefined for an empty file. A line that is not JSON comes back as undefined too. */
  read(): unknown[] | undefined {
    const bytes = fs.readFileSync(this.#path)
    if (bytes.length === 0) return undefined
    const lines = []
    for (let end; (end = bytes.indexOf('\n', this.#size)) >= 0; this.#size = end + 1) {
      lines.push(parseJson(bytes.toString('utf8', this.#size, end)))
    }
    return lines
  }

  append(line: object): void {
    const text = `${JSON.stringify(line)}\n`
    fs.truncateSync(this.#path, this.#size)
    fs.appendFileSync(this.#path, text, { flush: true })
    this.#size += Buffer.byteLength(text)
  }

  /** A crash leaves either the old lines or the new ones. */
  replace(lines: readonly object[]): void {
    const text = lines.map((line) => `${JSON.stringify(line)}\n`).join('')
    fs.writeFileSync(`${this.#path}.new`, text, { mode: 0o600, flush: true })
    fs.renameSync(`${this.#path}.new`, this.#path)
    this.#size = Buffer.byteLength(text)
    const directory = fs.openSync(dirname(this.#path), 'r')
    try {
      fs.fsyncSync(directory)
    } finally {
      fs.closeSync(directory)
    }
  }

  close(): void {
    this.#lock.close()
  }
}
