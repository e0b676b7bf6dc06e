import type { ControllerReport, LeftKey } from '../api/report.ts'
import type { KeyStates } from './key-state.ts'

/** A place in the order of a controller's keys. Each group's first key is in round 0, its second in round 1, and so on. */
export type Position = readonly [round: number, key: string]

export interface PassOptions {
  /** The pass may be stopped before it has reached every key, so their order matters. */
  readonly hasBudget: boolean
  /** Where an earlier pass stopped. Without one, this starts at a random key. */
  readonly resumeAt: () => Position | undefined
  readonly random: () => number
}

/** One controller's part of a `runOnce`: the order of its keys, and how far it got. */
export class SinglePass {
  readonly hasBudget: boolean
  /** Set when the controller has stopped. */
  result: Omit<ControllerReport, 'name'> = { done: [], left: [] }
  /** Where the next pass should start. Undefined when every key had its turn. */
  resumeAt: Position | undefined
  readonly #options: PassOptions
  #order: readonly Position[] = []
  /** Keys whose last reconcile did not fail, but left work. A dismissed one was stopped before it had had its turn. */
  readonly #unfinished = new Map<string, 'dismissed' | 'unfinished'>()
  /** Keys that were dealt with, and have no object or record any longer. */
  readonly #gone = new Set<string>()

  constructor(options: PassOptions) {
    this.hasBudget = options.hasBudget
    this.#options = options
  }

  /** Puts the keys that the caches held at the start into one fixed circle, and starts where the last pass stopped. */
  arrange(keys: ReadonlySet<string>, groupOf: ((key: string) => string) | undefined): string[] {
    const resumeAt = this.#options.resumeAt()
    const sizes = new Map<string, number>()
    const roundOf = (group: string): number => sizes.set(group, (sizes.get(group) ?? 0) + 1).get(group)! - 1
    const circle = [...keys].sort().map((key): Position => [groupOf ? roundOf(groupOf(key)) : 0, key])
    circle.sort(compare)
    const start = resumeAt
      ? circle.findIndex((position) => compare(position, resumeAt) >= 0)
      : Math.floor(this.#options.random() * circle.length)
    this.#order = start > 0 ? [...circle.slice(start), ...circle.slice(0, start)] : circle
    return this.#order.map(([, key]) => key)
  }

  noteEnd(key: string, outcome: 'done' | 'dismissed' | 'unfinished'): void {
    if (outcome !== 'done') this.#unfinished.set(key, outcome)
    else if (this.#unfinished.size > 0) this.#unfinished.delete(key)
  }

  noteGone(key: string): void {
    this.#gone.add(key)
  }

  /** To be called once no reconcile is running. */
  finish(keys: KeyStates, invalid: readonly LeftKey[]): void {
    const done = [...this.#gone].filter((key) => !keys.get(key))
    const left = [...invalid]
    const invalidKeys = new Set(invalid.map(({ key }) => key))
    for (const state of keys.values()) {
      const { key } = state
      if (invalidKeys.has(key)) continue
      const error = state.failure?.error ?? state.notSynced
      const hasWork = state.nextTrigger || this.#unfinished.has(key) || keys.cleaningUp.has(state)
      if (error) left.push({ key, error })
      else if (hasWork || state.lastRunAt === undefined) left.push({ key })
      else done.push(key)
    }
    this.result = { done, left }

    const isDismissed = (key: string): boolean => this.#unfinished.get(key) === 'dismissed'
    const first = this.#order.findIndex(([, key]) => {
      const state = keys.get(key)
      return isDismissed(key) || (state?.nextTrigger && state.lastRunAt === undefined)
    })
    // A key that cannot finish within a whole budget must not keep the others from their turns.
    const isTooSlow = first === 0 && isDismissed(this.#order[0]![1])
    this.resumeAt = this.#order[isTooSlow ? 1 : first]
  }
}

function compare([roundA, keyA]: Position, [roundB, keyB]: Position): number {
  return roundA - roundB || (keyA < keyB ? -1 : Number(keyA > keyB))
}
