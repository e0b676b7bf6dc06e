// A process that campaigns until SIGTERM, and prints each term. Arguments: a kubeconfig, and a Lease's namespace and name.
import { aborted, stderrLogger } from '@reconcilekit/core'
import { kubernetesStorage } from '@reconcilekit/storage-kubernetes'
import { leaderElection } from '../src/index.ts'

const [kubeconfig, namespace, name] = process.argv.slice(2)
if (!kubeconfig || !namespace || !name) throw new Error('Expected a kubeconfig, a namespace and a name')
const stopper = new AbortController()
process.once('SIGTERM', () => stopper.abort())
const storage = await kubernetesStorage({ kubeconfig })
const election = leaderElection({ storage, namespace, name, logger: stderrLogger('warn') })
console.log('campaigning')
await election.run(stopper.signal, (term) => {
  console.log(`term ${term.number}`)
  return aborted(term.signal)
})
