// A process that leads until SIGTERM. Arguments: a kubeconfig, and the name of a Lease.
import { aborted } from '@reconcilekit/core'
import { kubernetesStorage } from '@reconcilekit/storage-kubernetes'
import { leaderElection } from '../src/index.ts'

const [kubeconfig, name] = process.argv.slice(2)
if (!kubeconfig || !name) throw new Error('Expected a kubeconfig and a name')
const stopper = new AbortController()
process.once('SIGTERM', () => stopper.abort())
const storage = await kubernetesStorage({ kubeconfig })
await leaderElection({ storage, namespace: 'default', name }).run(stopper.signal, (term) => aborted(term.signal))
