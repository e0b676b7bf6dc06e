import type { KeyStatus, QueueStats } from './api.ts'
import { Heap, type HeapNode } from './heap.ts'
import { Line, type Member } from './line.ts'

/** `rerun` is the retry or requeue that the last run asked for. */
type Purpose = 'rerun' | 'delayedAdd' | 'debounce'

/** Rings at the monotonic time `rank`. */
interface Alarm<K> extends HeapNode {
  readonly entry: Entry<K>
  readonly purpose: Purpose
  readonly priority: number
}

/** The one record of a key. Each field costs a million waiting keys 8 MB. */
export interface Entry<K> extends Member<Entry<K>> {
  readonly key: K
  /** Undefined at rest. Only `start` and `finish` enter and leave `running`; `#place` derives the others. */
  state: keyof QueueStats | undefined
  /** Set from the moment that a run is owed until that run starts. */
  dueAt: number | undefined
  /** That of the run which is owed. */
  priority: number
  failures: number
  holds: number
  alarms: Record<Purpose, Alarm<K> | undefined> | undefined
}

/** A stream of adds postpones a key by at most this many debounce periods. */
const longestDebounce = 5

/** The state of every key that is not at rest. It has no clock and runs nothing: times are passed in. */
export class Ledger<K> {
  readonly counts = { waiting: 0, running: 0, held: 0, delayed: 0 }
  readonly #entries = new Map<K, Entry<K>>()
  readonly #line = new Line<Entry<K>>()
  readonly #alarms = new Heap<Alarm<K>>()

  /** Whether some key could start now. */
  get ready(): boolean {
    return !this.#line.empty
  }

  get nextAlarmAt(): number {
    return this.#alarms.first?.rank ?? Infinity
  }

  /** Returns false if the key was already due. */
  add(key: K, priority: number, now: number, debounceMs: number): boolean {
    const entry = this.#entryOf(key)
    const fresh = entry.dueAt === undefined
    this.#makeDue(entry, priority, now)
    if (debounceMs > 0 && (fresh || entry.alarms?.debounce)) {
      const at = Math.min(now + debounceMs, entry.dueAt! + longestDebounce * debounceMs)
      this.#setAlarm(entry, 'debounce', at, priority)
    }
    this.#place(entry)
    return fresh
  }

  addAt(key: K, priority: number, at: number): void {
    const entry = this.#entryOf(key)
    const other = entry.alarms?.delayedAdd ?? { rank: at, priority }
    this.#setAlarm(entry, 'delayedAdd', Math.min(at, other.rank), Math.max(priority, other.priority))
    this.#place(entry)
  }

  changeHolds(key: K, change: 1 | -1): void {
    const entry = this.#entryOf(key)
    entry.holds += change
    this.#place(entry)
  }

  /** Marks the next key as running. Needs `ready`. */
  start(): { entry: Entry<K>; dueAt: number } {
    const entry = this.#line.take()
    const dueAt = entry.dueAt!
    entry.dueAt = undefined
    this.#setState(entry, 'running')
    return { entry, dueAt }
  }

  /** Ends a run. A key that is already due needs no alarm, since its next run would replace it. */
  finish(entry: Entry<K>, rerun?: { priority: number; now: number; delayMs: number }): void {
    if (rerun) {
      const { priority, now, delayMs } = rerun
      if (entry.dueAt !== undefined || delayMs <= 0) this.#makeDue(entry, priority, now)
      else this.#setAlarm(entry, 'rerun', now + delayMs, priority)
    }
    this.#setState(entry, undefined)
    this.#place(entry)
  }

  /** Rings the alarms whose time has come. */
  ring(now: number): void {
    while (this.nextAlarmAt <= now) {
      const { entry, purpose, priority, rank } = this.#alarms.first!
      this.#clearAlarm(entry, purpose)
      this.#makeDue(entry, priority, rank)
      this.#place(entry)
    }
  }

  /** Forgets all later work and ends every debounce. Without `keepDue`, forgets the runs that are owed too. */
  close(keepDue: boolean): void {
    for (const entry of this.#entries.values()) {
      for (const purpose of ['rerun', 'delayedAdd', 'debounce'] as const) this.#clearAlarm(entry, purpose)
      if (!keepDue) entry.dueAt = undefined
      this.#place(entry)
    }
  }

  inspect(key: K, now: number): KeyStatus | undefined {
    const entry = this.#entries.get(key)
    if (!entry) return undefined
    const { state, failures, dueAt, alarms } = entry
    const at = Math.min(alarms?.rerun?.rank ?? Infinity, alarms?.delayedAdd?.rank ?? Infinity)
    return { state: state!, failures, ...(dueAt === undefined && at < Infinity && { dueInMs: Math.max(0, at - now) }) }
  }

  #entryOf(key: K): Entry<K> {
    let entry = this.#entries.get(key)
    if (!entry) {
      entry = {
        key,
        state: undefined,
        dueAt: undefined,
        priority: 0,
        failures: 0,
        holds: 0,
        alarms: undefined,
        level: undefined,
        ahead: undefined,
        behind: undefined,
        older: undefined,
        newer: undefined,
      }
      this.#entries.set(key, entry)
    }
    return entry
  }

  #makeDue(entry: Entry<K>, priority: number, at: number): void {
    if (entry.dueAt === undefined) {
      // The run that is now owed stands in for the rerun.
      entry.dueAt = at
      entry.priority = Math.max(priority, entry.alarms?.rerun?.priority ?? priority)
      this.#clearAlarm(entry, 'rerun')
    } else if (priority > entry.priority) {
      if (this.#line.has(entry)) this.#line.move(entry, priority)
      else entry.priority = priority
    }
  }

  /** Brings a key's state, its place in line and the existence of its record into step with its fields. */
  #place(entry: Entry<K>): void {
    if (entry.state === 'running') return
    const { alarms, holds } = entry
    const due = entry.dueAt !== undefined
    const ready = due && holds === 0 && !alarms?.debounce
    if (ready !== this.#line.has(entry)) {
      if (ready) this.#line.join(entry)
      else this.#line.leave(entry)
    }
    const later = alarms?.rerun ?? alarms?.delayedAdd
    this.#setState(entry, holds > 0 ? 'held' : due ? 'waiting' : later && 'delayed')
    if (!entry.state) this.#entries.delete(entry.key)
  }

  #setState(entry: Entry<K>, state: Entry<K>['state']): void {
    if (entry.state) this.counts[entry.state]--
    if (state) this.counts[state]++
    entry.state = state
  }

  #setAlarm(entry: Entry<K>, purpose: Purpose, at: number, priority: number): void {
    this.#clearAlarm(entry, purpose)
    const alarm = { rank: at, arrival: 0, removed: false, entry, purpose, priority }
    entry.alarms ??= { rerun: undefined, delayedAdd: undefined, debounce: undefined }
    entry.alarms[purpose] = alarm
    this.#alarms.add(alarm)
  }

  #clearAlarm({ alarms }: Entry<K>, purpose: Purpose): void {
    if (!alarms?.[purpose]) return
    this.#alarms.remove(alarms[purpose])
    alarms[purpose] = undefined
  }
}
