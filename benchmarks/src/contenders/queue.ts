import assert from 'node:assert/strict'
import { workqueue } from '@reconcilekit/workqueue'
import PQueue from 'p-queue'
import { cpuMeter, liveBytes } from '../meters.ts'
import type { Figures } from '../workload.ts'

interface Queue {
  add(key: string, priority: number): void
  size(): number
  drain(): Promise<void>
}

const queues = {
  workqueue(handle: (key: string) => Promise<void>): Queue {
    const queue = workqueue({ handle })
    return {
      add: (key, priority) => void queue.add(key, { priority }),
      size: () => queue.stats().waiting,
      drain() {
        void queue.run(new AbortController().signal)
        return queue.idle()
      },
    }
  },
  'p-queue'(handle: (key: string) => Promise<void>): Queue {
    const queue = new PQueue({ concurrency: 8, autoStart: false })
    return {
      add: (key) => void queue.add(() => handle(key)),
      size: () => queue.size,
      drain: () => queue.start().onIdle(),
    }
  },
}

export interface QueueInput {
  readonly library: keyof typeof queues
  readonly count: number
  /** How many different priorities the keys have. */
  readonly priorities: number
}

export default async function ({ library, count, priorities }: QueueInput): Promise<Figures> {
  const prefix = 'default/key-'
  // Flat strings, as from the wire. Hashing a concatenated one would copy it, at the queue's expense.
  const keys = JSON.parse(JSON.stringify(Array.from({ length: count }, (_, i) => prefix + i))) as string[]
  const runs = new Uint8Array(count)
  const filled = (): Queue => {
    const queue = queues[library](async (key) => {
      runs[Number(key.slice(prefix.length))]!++
    })
    keys.forEach((key, i) => queue.add(key, (i * 7919) % priorities))
    return queue
  }
  await liveBytes()
  const cpu = cpuMeter()
  await filled().drain()
  const cpuSeconds = cpu()
  assert(
    keys.every((_, i) => runs[i] === 1),
    'Every key must run once',
  )

  // A second queue, because a forced collection in the first would do some of its work unmeasured.
  const before = await liveBytes()
  const waiting = filled()
  const keyBytes = ((await liveBytes()) - before) / waiting.size()
  return { cpuSeconds, keyBytes }
}
