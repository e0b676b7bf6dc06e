import type * as Client from '@prometheus-io/client'

export type Sample = readonly [labels: Readonly<Record<string, string>>, value: number]

type Source = () => Iterable<Sample>

interface Definition {
  readonly name: string
  readonly help: string
  readonly labelNames?: readonly string[]
}

interface GaugeDefinition extends Definition {
  /** Merges samples with equal labels, as from two views of a kind or two runtimes. @default their sum */
  readonly merge?: (a: number, b: number) => number
}

/** Marks the metrics that another runtime may share, and holds what each runtime feeds a gauge from. */
const sources = Symbol.for('reconcilekit.metric-sources')

type Shared<M> = M & { readonly [sources]: Set<Source> }

/** One runtime's metrics in a registry, where other runtimes may have made them already. */
export class Catalog {
  readonly #client: typeof Client
  readonly #registry: Client.Registry<Client.RegistryContentType>
  readonly #cleanups: (() => void)[] = []

  constructor(client: typeof Client, registry: Client.Registry<Client.RegistryContentType>) {
    this.#client = client
    this.#registry = registry
  }

  counter(definition: Definition & Pick<Client.CounterConfiguration<string>, 'collect'>): Client.Counter<string> {
    return this.#share(definition, () => new this.#client.Counter({ ...definition, registers: [] }))
  }

  histogram(definition: Definition & { readonly buckets: number[] }): Client.Histogram<string> {
    return this.#share(definition, () => new this.#client.Histogram({ ...definition, registers: [] }))
  }

  /** A gauge that asks `source` at each scrape, until `close`. */
  gauge({ merge = (a, b) => a + b, ...definition }: GaugeDefinition, source: Source): void {
    const collect = (): void => {
      const merged = new Map<string, Sample>()
      for (const [labels, value] of [...gauge[sources]].flatMap((one) => [...one()])) {
        const id = JSON.stringify(labels)
        const earlier = merged.get(id)
        merged.set(id, [labels, earlier ? merge(earlier[1], value) : value])
      }
      gauge.reset()
      for (const [labels, value] of merged.values()) gauge.set(labels, value)
    }
    const gauge: Shared<Client.Gauge<string>> = this.#share(
      definition,
      () => new this.#client.Gauge({ ...definition, collect, registers: [] }),
    )
    gauge[sources].add(source)
    this.#cleanups.push(() => gauge[sources].delete(source))
  }

  /** Withdraws this runtime from the gauges. Counts stay, for a last scrape or for the next runtime to add to. */
  close(): void {
    for (const cleanUp of this.#cleanups) cleanUp()
  }

  #share<M extends Client.Metric<string>>({ name }: Definition, make: () => M): Shared<M> {
    const found = this.#registry.getSingleMetric(name)
    if (found && sources in found) return found as Shared<M>
    const metric = Object.assign(make(), { [sources]: new Set<Source>() })
    // It throws if the name is taken by a metric of the user's.
    this.#registry.registerMetric(metric)
    return metric
  }
}
