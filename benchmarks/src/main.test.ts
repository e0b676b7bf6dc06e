import { execFile } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { afterAll, expect, it } from 'vitest'
import { checkPods } from './contenders/replayed.ts'
import { podText } from './pods.ts'
import { startNode } from './processes.ts'
import { writePage } from './report/page.ts'
import { emptyResults, sectionsOf } from './report/results.ts'
import { workloads } from './workloads/all.ts'

const folder = mkdtempSync(join(tmpdir(), 'reconcilekit-benchmark-test-'))
afterAll(() => rmSync(folder, { recursive: true }))

const main = join(import.meta.dirname, 'main.ts')
const bench = (...args) => promisify(execFile)(process.execPath, ['--conditions=@reconcilekit/source', main, ...args])

it('runs every contender that needs no API server, and each passes its own check', async () => {
  const names = [...workloads.keys()].filter((name) => !['cluster', 'owners', 'maximum'].includes(name))
  const file = join(folder, 'results.json')
  const { stdout } = await bench(...names, '--rounds=1', '--scale=0.002', `--results=${file}`)

  const sections = sectionsOf(JSON.parse(readFileSync(file, 'utf8')))
  expect(sections.map(({ name }) => name)).toEqual(names)
  for (const { title, rows } of sections) {
    expect(stdout).toContain(title)
    for (const { label, value, other = 0 } of rows) expect(value + other, label).not.toBeNaN()
  }
}, 600_000)

it('names the workloads when given an unknown one', async () => {
  await expect(bench('queues')).rejects.toThrow(/no workload "queues", only cluster, sync/)
})

it('fails a cache that lacks a pod or holds a stale one', () => {
  const pod = (index, resourceVersion, ready) =>
    JSON.parse(podText({ index, owner: 0, namespace: 'a', resourceVersion, ready }))
  const replay = { pods: 2, podsPerOwner: 2, events: 1 }
  checkPods(replay, [pod(0, 3, false), pod(1, 2, true)])
  expect(() => checkPods(replay, [pod(0, 3, false)])).toThrow(/1 !== 2/)
  expect(() => checkPods(replay, [pod(0, 1, true), pod(1, 2, true)])).toThrow(/stale/)
})

it('gives a contender none of our variables, and no file outside its folder', async () => {
  const outside = join(folder, 'token')
  writeFileSync(outside, 'made up')
  const own = mkdtempSync(join(folder, 'own-'))
  const script = `fs.readFile(${JSON.stringify(outside)}, (error) => process.send([error?.code, { ...process.env }]))`
  const child = startNode({ folder: own, size: Math.ceil }, ['--eval', script])
  expect(await child.answer().finally(() => child.stop())).toEqual(['ERR_ACCESS_DENIED', { HOME: own }])
})

it('judges medians, and rewrites only the marked part of the page', () => {
  const results = emptyResults(3, 1)
  for (const [name, { measures }] of workloads) {
    const sources = measures.flatMap(({ of, beside }) => (beside ? [of, beside] : [of]))
    const figures = Object.fromEntries(sources.map(([, figure]) => [figure, 10]))
    results.samples[name] = Object.fromEntries(sources.map(([contender]) => [contender, [figures]]))
  }
  results.samples.watch.reconcilekit = [90, 12, 1].map((eventMicroseconds) => ({ eventMicroseconds }))
  const path = join(folder, 'performance.md')
  writeFileSync(path, 'Before\n<!-- figures -->\nOutdated\n<!-- end of figures -->\nAfter\n')
  writePage(results, folder)

  const page = readFileSync(path, 'utf8')
  expect(page).toMatch(/^Before\n<!-- figures -->\n\nMeasured.*<!-- end of figures -->\nAfter\n$/s)
  expect(page).not.toContain('Outdated')
  expect(page).toMatch(/\| 12 µs .*\| 1\.20× \| ≤ 1\.25×, met/)
  expect(page).toMatch(/\| 1\.00× \| ≤ 0\.5×, \*\*missed\*\*/)
  expect(readFileSync(join(folder, 'performance.svg'), 'utf8')).toContain('>1.20×<')
  expect(() => writePage({ ...results, scale: 0.1 }, folder)).toThrow(/full sizes/)
})
