// Runs the controllers, and reports what the process holds on each SIGUSR2. It ends only when nothing is left.
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { runtime, shutdownSignal } from '@reconcilekit/controller'
import { silentLogger, systemClock } from '@reconcilekit/core'
import { kubernetesStorage } from '@reconcilekit/storage-kubernetes'
import { endpointsControllers } from '../src/controllers.ts'

setFlagsFromString('--expose-gc')
const collectGarbage = runInNewContext('gc')

// Backoff would spread a thousand reconnects over an hour.
const clock = {
  ...systemClock,
  setTimer: (delayMs, callback) => systemClock.setTimer(delayMs <= 3000 ? delayMs / 500 : delayMs, callback),
}
const storage = await kubernetesStorage({ logger: silentLogger })
const app = runtime(endpointsControllers(), { storage, clock, logger: silentLogger, namespaces: [process.argv[2]] })

async function report() {
  await app.converged({ patienceMs: Infinity })
  collectGarbage()
  const count = (type) => process.getActiveResourcesInfo().filter((one) => one === type).length
  console.log(
    JSON.stringify({ sockets: count('TCPSocketWrap'), timers: count('Timeout'), heap: process.memoryUsage().heapUsed }),
  )
}
process.on('SIGUSR2', () => void report())
await app.run(shutdownSignal())
