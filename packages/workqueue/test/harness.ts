import { fakeClock, recordingLogger } from '@reconcilekit/core/testing'
import { type Result, workqueue, type WorkqueueOptions } from '../src/index.ts'

/** A queue on a fake clock, without jitter, that records its runs. With no `handle`, a run lasts until `finish`. */
export function harness({ handle, ...options }: Partial<WorkqueueOptions> = {}) {
  const clock = fakeClock()
  const logger = recordingLogger()
  const stopper = new AbortController()
  const runs: { key: string; at: number; failures: number; waitedMs: number; signal: AbortSignal }[] = []
  const open = new Map<string, PromiseWithResolvers<Result>>()
  const queue = workqueue({
    clock,
    logger,
    random: () => 0,
    ...options,
    handle(key, context) {
      runs.push({ key, at: clock.monotonic(), ...context })
      if (handle) return handle(key, context)
      open.set(key, Promise.withResolvers())
      return open.get(key)!.promise
    },
  })
  const state = { stopped: false }
  return {
    queue,
    clock,
    logger,
    runs,
    state,
    keys: () => runs.map(({ key }) => key),
    times: () => runs.map(({ at }) => at),
    start: async () => {
      void queue.run(stopper.signal).then(() => (state.stopped = true))
      await clock.advance(0)
    },
    stop: async () => {
      stopper.abort()
      await clock.advance(0)
    },
    finish: async (key: string, outcome?: Result | Error) => {
      await clock.advance(0)
      if (outcome instanceof Error) open.get(key)!.reject(outcome)
      else open.get(key)!.resolve(outcome)
      await clock.advance(0)
    },
  }
}

export const succeed = () => {}

export const fail = () => {
  throw new Error('boom')
}

export const nothing = { waiting: 0, running: 0, held: 0, delayed: 0 }
