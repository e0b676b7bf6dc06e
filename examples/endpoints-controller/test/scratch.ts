import { explore } from '@reconcilekit/simulator'
import { endpointsScenario } from './simulation-scenario.ts'
import { endpointsControllers } from '../src/controllers.ts'
const c=process.cpuUsage()
try { console.log(await explore({ ...endpointsScenario, controllers: endpointsControllers }, { seeds: 150 })) } catch (e) { console.log(e.message) }
console.log(process.cpuUsage(c))
