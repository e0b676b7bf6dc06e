import { LinkedList } from './linked-list.ts'

/** A reason to abort work with that is simply over. Without one, `abort` makes a DOMException, which is slow. */
export const finished: Error = Object.freeze(new DOMException('This operation was aborted', 'AbortError'))

const listenersOf = Symbol('listeners')

/**
 * `onAbort` puts one listener on a signal, since Node visits all the others to add or remove one. What that is to call
 * is kept on the signal: a `WeakMap` would keep it, and all that it refers to, until a full garbage collection.
 */
interface ListenedSignal extends AbortSignal {
  [listenersOf]?: LinkedList<() => void>
}

/** Calls `listener` when `signal` aborts, or at once if it has. Returns a function that stops listening. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (signal?.aborted) listener()
  if (!signal || signal.aborted) return doNothing
  const listeners = ((signal as ListenedSignal)[listenersOf] ??= new LinkedList())
  if (listeners.size === 0) signal.addEventListener('abort', callListeners, { once: true })
  const link = listeners.add(listener)
  return () => {
    if (listeners.remove(link) && listeners.size === 0) signal.removeEventListener('abort', callListeners)
  }
}

function callListeners(this: ListenedSignal): void {
  const listeners = this[listenersOf]!
  for (let link; (link = listeners.first);) {
    listeners.remove(link)
    try {
      link.item()
    } catch (error) {
      // As with any other listener, the rest are called, and the error is an uncaught one.
      process.nextTick(() => {
        throw error
      })
    }
  }
}

function doNothing(): void {}

/** Resolves when `signal` aborts. */
export function aborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => void onAbort(signal, resolve))
}

/** Settles as `promise` does, or rejects with the signal's reason as soon as it aborts. The work itself goes on. */
export function abortable<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return promise
  return new Promise((resolve, reject) => {
    const stopListening = onAbort(signal, () => reject(signal.reason))
    promise.finally(stopListening).then(resolve, reject)
  })
}
