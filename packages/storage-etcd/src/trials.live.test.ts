import { fencingTrial, killTrial, restoreTrial } from '@reconcilekit/store-trials'
import { expect, it } from 'vitest'
import { addressOf } from '../test/bench-targets.ts'
import { ownEtcd, putRaw } from '../test/support.ts'

it('loses no acknowledged write or event under SIGKILL, server restarts and a quota', async () => {
  const quotaBytes = 24 * 2 ** 20
  const etcd = await ownEtcd({ quotaBytes, flags: [`--max-request-bytes=${2 * quotaBytes}`] })
  const restart = async ({ failed }) => {
    await etcd.members[0].kill()
    await failed()
    await etcd.members[0].restart()
  }
  // One put beyond the quota raises the alarm and takes no room, so the repair needs no compaction, which ends watches.
  const exceedQuota = async ({ failed }) => {
    await expect(putRaw(etcd, '/ballast', 'x'.repeat(quotaBytes))).rejects.toThrow(/space exceeded/)
    await failed()
    const { alarms } = await etcd.request('/v3/maintenance/alarm')
    await etcd.request('/v3/maintenance/alarm', { ...alarms[0], action: 'DEACTIVATE' })
  }
  await killTrial(addressOf(etcd), [restart, exceedQuota, restart])
})

it('tells a running controller that a snapshot was restored, and its caches end right', async () => {
  const etcd = await ownEtcd({ auth: true, flags: ['--bcrypt-cost=4'] })
  const options = { backup: etcd.snapshot, restore: etcd.restore, catchUp: false }
  expect(await restoreTrial(addressOf(etcd), options)).toEqual({ rewound: true })
})

it('refuses the write of a leader that was paused past its lease', async () => {
  await expect(fencingTrial(addressOf(await ownEtcd()))).resolves.toBeUndefined()
})
