import { fakeClock } from '@reconcilekit/core/testing'
import { describe, expect, it } from 'vitest'
import { edited, pod, service, settledEndpoints, settledSlices } from '../test/world.ts'
import { annotationKeys, latencyBucketsSeconds, latencyTracker, triggerTimeTracker, withTriggerTime } from './index.ts'

const at = (second) => `2026-01-01T00:00:${String(second).padStart(2, '0')}Z`
const podsAt = (...seconds) => seconds.map((second, n) => pod(n, { since: at(second) }))

describe('the trigger time', () => {
  const web = service()
  function synced(pods) {
    const tracker = triggerTimeTracker()
    tracker.observe(web, pods).commit()
    return tracker
  }

  it("is the Service's creation until a sync succeeds", () => {
    const tracker = triggerTimeTracker()
    expect([1, 2].map(() => tracker.observe(web, podsAt(5)).time)).toEqual([at(0), at(0)])
  })

  it('is the earliest new transition, also on a retry, and is used up by success', () => {
    const tracker = synced(podsAt(1, 2))
    expect(tracker.observe(web, podsAt(1, 9, 7)).time).toBe(at(7))
    const retry = tracker.observe(web, podsAt(1, 9, 7))
    expect(retry.time).toBe(at(7))
    retry.commit()
    expect(tracker.observe(web, podsAt(1, 9, 7)).time).toBeUndefined()
  })

  it('ignores backdated, unreadable and unselected transitions', () => {
    const others = [pod(1, { since: 'May 5' }), pod(2, { since: null }), pod(3, { metadata: { labels: {} } })]
    expect(synced(podsAt(5)).observe(web, [...podsAt(4), ...others]).time).toBeUndefined()
  })

  it('starts over for a re-created Service', () => {
    const again = service({}, { uid: 'new', creationTimestamp: at(30) })
    expect(synced(podsAt(1)).observe(again, podsAt(1)).time).toBe(at(30))
  })

  it('starts over for a forgotten Service, despite a late commit', () => {
    const tracker = synced([])
    const late = tracker.observe(web, [])
    tracker.forget(web.metadata)
    late.commit()
    expect(tracker.observe(web, []).time).toBe(at(0))
  })

  it('is cleared by the write for a removed pod', () => {
    const first = { pods: podsAt(1, 2), triggerTime: at(2) }
    const [endpoints, slices] = [settledEndpoints(first), settledSlices(first)]
    const next = { pods: podsAt(1), triggerTime: synced(first.pods).observe(web, podsAt(1)).time }
    const after = [settledEndpoints({ ...next, current: endpoints }), ...settledSlices({ ...next, current: slices })]
    expect(
      [endpoints, ...slices, ...after].map(({ metadata }) => metadata.annotations?.[annotationKeys.triggerTime]),
    ).toEqual([at(2), at(2), undefined, undefined])
  })

  it('is written in UTC without trailing zeros', () => {
    const written = (time) => withTriggerTime({}, time).annotations[annotationKeys.triggerTime]
    expect(written('2026-01-01T01:00:10.000+01:00')).toBe(at(10))
    expect(written('2026-01-01T00:00:10.500Z')).toBe('2026-01-01T00:00:10.5Z')
  })
})

describe('latency', () => {
  const sliceAt = (second) => settledSlices({ pods: [pod(second), pod(99)], triggerTime: at(second) })[0]
  const stamped = (slice, time) => edited(slice, (s) => (s.metadata.annotations[annotationKeys.triggerTime] = time))

  it('runs from each change to the end of the sync that took it', async () => {
    const clock = fakeClock()
    const tracker = latencyTracker({ clock })
    tracker.changed(sliceAt(1))
    tracker.changed(sliceAt(2), sliceAt(1))
    const succeeded = tracker.beginSync()
    tracker.changed(sliceAt(30), sliceAt(2))
    await clock.advance(4500)
    expect(succeeded()).toEqual([3.5, 2.5].map((seconds) => ({ service: 'default/web', seconds })))
    expect(tracker.beginSync()()).toEqual([{ service: 'default/web', seconds: 0 }])
  })

  it.each([
    ['a time that is not after its start', (tracker) => tracker.changed(sliceAt(0))],
    ['an unreadable time', (tracker) => tracker.changed(stamped(sliceAt(1), '2027'))],
    ['no time', (tracker) => tracker.changed(settledSlices({})[0])],
    [
      'unchanged content',
      (tracker) =>
        tracker.changed(
          edited(sliceAt(1), (s) => s.endpoints.reverse()),
          sliceAt(1),
        ),
    ],
    ['a deleted slice', (tracker) => [tracker.changed(sliceAt(1)), tracker.deleted(sliceAt(1))]],
    ['a failed sync', (tracker) => [tracker.changed(sliceAt(1)), tracker.beginSync()]],
  ])('is not recorded for %s', (_, play) => {
    const tracker = latencyTracker({ clock: fakeClock() })
    play(tracker)
    expect(tracker.beginSync()()).toEqual([])
  })

  it("has kube-proxy's buckets", () => {
    expect(latencyBucketsSeconds).toHaveLength(80)
    expect(latencyBucketsSeconds.join()).toMatch(/^0.25,0.5,1,2,.*,59,60,65,.*,115,120,150,.*,300$/)
  })
})
