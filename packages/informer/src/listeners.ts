import { type Environment, type StoredObject, toError } from '@reconcilekit/core'
import { FailureLog } from '@reconcilekit/core/internal'
import { EventEmitter } from 'eventemitter3'
import type { Change, InformerEvents } from './api.ts'

type EventName = keyof InformerEvents<unknown>

const changeEvents: readonly EventName[] = ['add', 'update', 'delete', 'change']
const otherEvents: readonly EventName[] = ['reject', 'progress', 'rewind', 'error']

/** Delivers events so that no listener can disturb the informer or another listener. */
export class Listeners {
  readonly #emitter = new EventEmitter()
  readonly #log: FailureLog
  #sequence = 0

  constructor(environment: Environment) {
    this.#log = new FailureLog(environment)
  }

  /**
   * Call this as the cache changes, and emit those changes with the result. A listener that arrives in between has
   * seen them in its replay, and does not get them again.
   */
  nextSequence(): number {
    return ++this.#sequence
  }

  get hearsChanges(): boolean {
    return this.#emitter.listenerCount('change') > 0
  }

  emitChange(change: Change<StoredObject>, sequence: number): void {
    this.#emitter.emit('change', change, sequence)
  }

  emit(event: 'progress' | 'rewind'): void
  emit<Event extends 'reject' | 'error'>(event: Event, payload: InformerEvents<StoredObject>[Event][0]): void
  emit(event: EventName, payload?: unknown): void {
    this.#emitter.emit(event, payload)
  }

  /** @param contents What the cache holds now. */
  on(
    event: EventName,
    listener: (payload?: unknown) => unknown,
    contents: Iterable<readonly [string, { readonly object: StoredObject }]>,
  ): () => void {
    const forChanges = changeEvents.includes(event)
    if (!forChanges && !otherEvents.includes(event)) {
      const known = [...changeEvents, ...otherEvents].join(', ')
      throw new RangeError(`The event must be one of ${known}, got ${JSON.stringify(event)}`)
    }
    if (typeof listener !== 'function') throw new TypeError(`A listener must be a function, got ${typeof listener}`)

    const call = this.#guard(event, listener)
    const channel = forChanges ? 'change' : event
    const joinedAt = this.#sequence
    // The emitter still calls a listener that is removed during an emit.
    let subscribed = true
    const deliver = (payload: unknown, sequence: number): void => {
      if (!subscribed || (forChanges && sequence <= joinedAt)) return
      if (event === channel || event === (payload as Change<StoredObject>).type) call(payload)
    }
    this.#emitter.on(channel, deliver)
    if (event === 'add' || event === 'change') {
      for (const [key, { object }] of contents) call({ type: 'add', key, cause: 'initial', object })
    }
    return () => {
      subscribed = false
      this.#emitter.off(channel, deliver)
    }
  }

  #guard(event: EventName, listener: (payload?: unknown) => unknown): (payload: unknown) => void {
    const report = (thrown: unknown): void => {
      const error = toError(thrown)
      this.#log.report({ err: error, event }, 'A listener failed', { subject: event })
      if (event !== 'error') this.emit('error', error)
    }
    return (payload) => {
      try {
        const result = listener(payload)
        if (typeof result === 'object' && result !== null && 'then' in result) Promise.resolve(result).catch(report)
      } catch (thrown) {
        report(thrown)
      }
    }
  }
}
