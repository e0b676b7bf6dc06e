// What the contenders that follow a replay server share.
import assert from 'node:assert/strict'
import type { Pod } from '@reconcilekit/endpoints'
import { cpuMeter, liveBytes, megabyte, stallMeter } from '../meters.ts'
import { podIP } from '../pods.ts'
import type { Replay } from '../replay-server.ts'
import type { Figures } from '../workload.ts'

export interface Connection extends Replay {
  readonly url: string
  readonly kubeconfig: string
}

/** @param sync Fills a cache, and returns a function that reads it. */
export async function measureSync(replay: Replay, sync: () => Promise<() => Iterable<object>>): Promise<Figures> {
  const before = await liveBytes()
  const [cpu, stall] = [cpuMeter(), stallMeter()]
  const read = await sync()
  const figures = { cpuSeconds: cpu(), stallMs: stall(), peakRssMB: (process.resourceUsage().maxRSS * 1024) / megabyte }
  const retainedMB = ((await liveBytes()) - before) / megabyte
  checkPods(replay, read())
  return { ...figures, retainedMB }
}

/** Checks that a cache holds the last version of every pod. */
export function checkPods({ pods, events }: Replay, cached: Iterable<Pod>): void {
  const seen = new Set<number>()
  for (const { metadata, spec, status } of cached) {
    const step = Number(metadata?.resourceVersion) - 1
    assert(step >= events, `${metadata?.name} is stale`)
    assert.equal(status?.podIP, podIP(step % pods))
    assert.equal(status.conditions?.[1]?.status, Math.floor(step / pods) % 2 === 0 ? 'True' : 'False')
    assert.equal(spec?.containers?.[0]?.ports?.[0]?.containerPort, 8080)
    seen.add(step)
  }
  assert.equal(seen.size, pods)
}
