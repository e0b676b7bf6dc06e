import type { Catalog } from './catalog.ts'

/** What dashboards show of a process. The client's `collectDefaultMetrics` has more, but starts timers for good. */
export function reportProcess(catalog: Catalog): void {
  catalog.gauge({ name: 'process_resident_memory_bytes', help: 'Resident memory' }, () => [
    [{}, process.memoryUsage.rss()],
  ])
  catalog.counter({
    name: 'process_cpu_seconds_total',
    help: 'User and system CPU time',
    collect() {
      const { user, system } = process.cpuUsage()
      this.reset()
      this.inc((user + system) / 1e6)
    },
  })
}
