import type { Plan } from './plan.ts'
import type { Trial } from './trial.ts'

/** Finds the smallest subset of a failed trial's faults that breaks the same rule, and then the plainest timing. */
export async function shrink(failed: Trial, run: (plan: Plan) => Promise<Trial>): Promise<Trial> {
  let best = failed
  const attempt = async (change: Partial<Plan>): Promise<boolean> => {
    const trial = await run({ ...best.plan, ...change })
    const isSame = trial.violation?.rule === failed.violation?.rule && trial.struck.size <= best.struck.size
    if (isSame) best = trial
    return isSame
  }
  const dropFaults = async (): Promise<void> => {
    for (const faults of properSubsets(best.plan.faults.filter((fault) => best.struck.has(fault)))) {
      if ((await attempt({ faults })) || (await attempt({ faults, latencyMs: 0, pausesMs: [] }))) return
    }
  }

  await dropFaults()
  if (best.plan.latencyMs > 0) await attempt({ latencyMs: 0 })
  for (let step = 0; step < best.plan.pausesMs.length; step++) {
    if (best.plan.pausesMs[step] !== undefined) await attempt({ pausesMs: best.plan.pausesMs.with(step, undefined) })
  }
  // Plainer timing can make further faults needless.
  await dropFaults()
  return best
}

/** Smallest first. */
function properSubsets<T>(items: readonly T[]): T[][] {
  const subsets = Array.from({ length: 2 ** items.length - 1 }, (_, mask) => items.filter((_, i) => mask & (1 << i)))
  return subsets.sort((a, b) => a.length - b.length)
}
