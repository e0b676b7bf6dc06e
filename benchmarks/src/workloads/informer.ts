import { replayContest } from '../replay.ts'
import { compare, type Measure, ours, type Workload } from '../workload.ts'

const clientNode = '@kubernetes/client-node'
const fluentClient = 'kubernetes-fluent-client'

interface Targets {
  readonly heapRatio: number
  readonly cpuRatio?: number
  readonly stallMs: number
}

function syncBesidePeers(title: string, podsPerOwner: number, targets: Targets): Workload {
  const besideBoth = (label: string, unit: string, figure: string, atMost?: number): Measure[] => [
    { label, unit, ...compare(figure, clientNode), atMost },
    { label, unit, ...compare(figure, fluentClient) },
  ]
  return {
    title,
    measures: [
      ...besideBoth('Retained heap', 'MB', 'retainedMB', targets.heapRatio),
      ...besideBoth('CPU', 's', 'cpuSeconds', targets.cpuRatio),
      ...besideBoth('Peak RSS', 'MB', 'peakRssMB'),
      ...besideBoth('Longest stall', 'ms', 'stallMs'),
      { label: 'Longest stall', unit: 'ms', of: [ours, 'stallMs'], atMost: targets.stallMs },
    ],
    start(setting) {
      const replay = { pods: setting.size(50_000), podsPerOwner, events: 0 }
      return replayContest(setting, {
        [ours]: ['sync-reconcilekit', replay],
        [clientNode]: ['sync-client-node', replay],
        [fluentClient]: ['sync-fluent-client', replay],
      })
    },
  }
}

export const sync = syncBesidePeers('Informer sync of 50,000 pods, 50 to an owner', 50, {
  heapRatio: 0.2,
  cpuRatio: 0.6,
  stallMs: 100,
})

export const owners = syncBesidePeers('Informer sync of 50,000 pods, each with its own owner', 1, {
  heapRatio: 0.35,
  stallMs: 100,
})

const bare = 'split, parse, Map.set'

export const watch: Workload = {
  title: '100,000 watch events on 10,000 pods',
  measures: [{ label: 'CPU per event', unit: 'µs', ...compare('eventMicroseconds', bare), atMost: 1.25 }],
  start(setting) {
    const replay = { pods: setting.size(10_000), podsPerOwner: 50, events: setting.size(100_000) }
    return replayContest(setting, { [ours]: ['watch-reconcilekit', replay], [bare]: ['watch-bare', replay] })
  },
}

const [most, tenth] = ['150,000 pods', '15,000 pods']

export const maximum: Workload = {
  title: 'Informer sync of 150,000 pods, under the default heap limit',
  measures: [
    { label: 'CPU', unit: 's', ...compare('cpuSeconds', tenth, most), atMost: 10 },
    { label: 'Retained heap', unit: 'MB', ...compare('retainedMB', tenth, most), atMost: 10 },
    { label: 'Peak RSS', unit: 'MB', ...compare('peakRssMB', tenth, most) },
    { label: 'Longest stall', unit: 'ms', ...compare('stallMs', tenth, most) },
  ],
  start(setting) {
    const of = (pods: number) =>
      ['sync-reconcilekit', { pods: setting.size(pods), podsPerOwner: 50, events: 0 }] as const
    return replayContest(setting, { [most]: of(150_000), [tenth]: of(15_000) })
  },
}
