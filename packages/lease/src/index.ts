export type { LeaderElectionOptions } from './election-options.ts'
export { type LeaderElection, leaderElection, type LeaderElectionState } from './leader-election.ts'
export { Lease, type LeaseSpec } from './lease.ts'
export type { Term } from './term.ts'
