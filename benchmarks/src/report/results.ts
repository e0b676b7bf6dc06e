import { availableParallelism, cpus, loadavg, machine, totalmem, type } from 'node:os'
import type { Figures, Measure, Source } from '../workload.ts'
import { workloads } from '../workloads/all.ts'
import { quantile } from './statistics.ts'

/** Every round's figures, by contender. */
export type Samples = Record<string, Figures[]>

/** What is saved as JSON. */
export interface Results {
  readonly date: string
  readonly machine: string
  /** The one-minute load average when the benchmark began. */
  readonly load: number
  readonly rounds: number
  readonly scale: number
  readonly samples: Record<string, Samples>
}

export interface Row extends Measure {
  readonly value: number
  readonly other?: number
  readonly ratio?: number
  /** Undefined without a target. */
  readonly met?: boolean
}

export interface Section {
  readonly name: string
  readonly title: string
  readonly rows: readonly Row[]
}

export function emptyResults(rounds: number, scale: number): Results {
  const hardware = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`
  return {
    date: new Date().toISOString().slice(0, 10),
    machine: `${hardware}, ${type()} ${machine()}, Node ${process.versions.node}`,
    load: loadavg()[0]!,
    rounds,
    scale,
    samples: {},
  }
}

/** The medians of each workload that was run, judged against its targets. */
export function sectionsOf(results: Results): Section[] {
  return [...workloads].flatMap(([name, { title, measures }]) => {
    const samples = results.samples[name]
    return samples ? { name, title, rows: measures.map((measure) => judge(measure, samples)) } : []
  })
}

function judge(measure: Measure, samples: Samples): Row {
  const median = ([contender, figure]: Source): number =>
    quantile(
      samples[contender]!.map((figures) => figures[figure]!),
      0.5,
    )
  const value = median(measure.of)
  const other = measure.beside && median(measure.beside)
  const ratio = other === undefined ? undefined : value / other
  const met = measure.atMost === undefined ? undefined : (ratio ?? value) <= measure.atMost
  return { ...measure, value, other, ratio, met }
}
