import { sleep } from '@reconcilekit/core'

/** A provider of buckets, whose calls take time. */
export class Cloud {
  readonly buckets = new Map<string, string>()
  readonly #clock

  constructor({ clock }) {
    this.#clock = clock
  }

  async ensure(id: string, content: string): Promise<void> {
    this.buckets.set(id, content)
    await sleep(this.#clock, 40)
  }

  async remove(id: string): Promise<void> {
    await sleep(this.#clock, 10)
    this.buckets.delete(id)
  }
}
