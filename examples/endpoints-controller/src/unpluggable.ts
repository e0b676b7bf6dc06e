import { type Storage, UnavailableError } from '@reconcilekit/core'

export interface Unpluggable {
  readonly storage: Storage
  /** Breaks the open watches, and fails every call until the returned function is called. */
  unplug(): () => void
}

/** A way to a store that can be cut, as a network can. */
export function unpluggable(store: Storage): Unpluggable {
  let link = new AbortController()
  const guard = <Call extends (...args: never[]) => Promise<unknown>>(call: Call): Call =>
    (async (...args) => {
      link.signal.throwIfAborted()
      return call(...args)
    }) as Call

  const calls = ['get', 'list', 'create', 'update', 'updateStatus', 'apply', 'delete'] as const
  const storage: Storage = {
    ...store,
    ...Object.fromEntries(calls.map((name) => [name, guard(store[name].bind(store))])),
    async *watch(kind, options) {
      const { signal: cut } = link
      cut.throwIfAborted()
      yield* store.watch(kind, { ...options, signal: options.signal ? AbortSignal.any([cut, options.signal]) : cut })
      cut.throwIfAborted()
    },
  }
  return {
    storage,
    unplug() {
      link.abort(new UnavailableError('The store is away', { unreachable: true }))
      return () => void (link = new AbortController())
    },
  }
}
