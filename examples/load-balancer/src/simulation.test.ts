import { explore } from '@reconcilekit/simulator'
import { describe, expect, it } from 'vitest'
import { providerOf } from '../test/cloud.ts'
import * as planted from '../test/planted.ts'
import { changingNodes, deletions, startUp } from '../test/scenarios.ts'
import { serviceController } from './controller.ts'

const seeds = 100
const real = { controllers: (host) => [serviceController(providerOf(host))] }
const isReplay = !!process.env.RECONCILEKIT_SEED
/** After a crash or a lost reply, a second ensure is right. */
const startUpFaults = ['lag', 'relist', 'conflict', 'failed-call', 'late-write', 'slow-call', 'outage']

// No time limit, since RECONCILEKIT_SEEDS can ask for any number of seeds. The simulator bounds each run itself.
describe('under every seed', { timeout: 0 }, () => {
  it('start-up makes exactly one ensure call for each Service, with all nodes', async () => {
    const { faults } = await explore({ ...startUp, ...real }, { seeds, faults: startUpFaults })
    expect(isReplay || faults.conflict > 0).toBe(true)
  })

  it('a node change reaches every balancer, and calls for one Service never overlap', async () => {
    const { faults } = await explore({ ...changingNodes, ...real }, { seeds })
    expect(isReplay || faults['lost-reply'] > 0).toBe(true)
  })

  it('no balancer leaks, though the controller crashes during a delete', async () => {
    let hits = 0
    const onRun = ({ timeline }) =>
      (hits += +/crashes just \w+ (getLoadBalancer|ensureLoadBalancerDeleted)/.test(timeline()))
    await explore({ ...deletions, ...real }, { seeds, onRun })
    expect(isReplay || hits > 0).toBe(true)
  })
})

describe.skipIf(isReplay)('the same checks catch', () => {
  const failureOf = (scenario, options) => explore(scenario, options).then(() => 'It passed', String)

  it('a start before the nodes are known', async () => {
    const failure = await failureOf({ ...startUp, ...planted.startsBeforeNodesSync }, { faults: startUpFaults })
    expect(failure).toMatch(/Seed \d+ failed\. The goal[^]*\+ +'ensure \w+',/)
  })

  it('a node change that wakes nothing', async () => {
    const failure = await failureOf({ ...changingNodes, ...planted.missesNodeChanges })
    expect(failure).toMatch(/The goal[^]*\+ +'web :80 a,b'/)
  })

  it('a second queue that calls the provider', async () => {
    const failure = await failureOf({ ...changingNodes, ...planted.hasSecondQueue })
    expect(failure).toMatch(/The invariant "calls for one Service never overlap"/)
  })

  it('a finalizer that goes before the balancer', async () => {
    const scenario = { ...deletions, ...planted.releasesFinalizerFirst }
    expect(await failureOf(scenario)).toMatch(/The invariant "every balancer has its Service"/)

    // The balancer is only late in going, until a crash leaves it there for good.
    const failure = await failureOf({ ...scenario, invariants: {} }, { faults: ['crash'] })
    expect(failure).toMatch(/Seed \d+ failed\. The goal[^]*\+ +'web :[^]*the process crashes/)
  })
})
