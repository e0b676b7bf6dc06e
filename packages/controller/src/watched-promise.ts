/** Follows another promise, and knows whether anyone has awaited it. It never raises an unhandled rejection. */
export class WatchedPromise<T> extends Promise<T> {
  static override readonly [Symbol.species] = Promise
  isAwaited = false

  constructor(source: Promise<T>) {
    super((resolve, reject) => void source.then(resolve, reject))
    void super.then(undefined, () => {})
  }

  // oxlint-disable-next-line unicorn/no-thenable -- It is a promise.
  override then<A = T, B = never>(
    onValue?: ((value: T) => A | PromiseLike<A>) | null,
    onError?: ((error: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    this.isAwaited = true
    return super.then(onValue, onError)
  }
}
