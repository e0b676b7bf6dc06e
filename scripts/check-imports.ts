// Fails when a package's source imports a workspace package that it may not, or when dependencies form a cycle.
import { globSync, readFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import ts from 'typescript'

const scope = '@reconcilekit/'

/** What each package's source may import. */
const arrows: Record<string, readonly string[]> = {
  core: [],
  workqueue: ['core'],
  informer: ['core'],
  controller: ['core', 'informer', 'workqueue', 'lease'],
  lease: ['core'],
  endpoints: ['core'],
  'lease-endpoints': ['core', 'lease', 'endpoints'],
  storage: ['core'],
  'storage-kubernetes': ['core'],
  'storage-sql': ['core', 'storage'],
  'storage-etcd': ['core', 'storage'],
  simulator: ['core', 'controller', 'storage'],
  'test-servers': [],
}

interface Manifest {
  readonly name: string
  readonly private?: boolean
  readonly dependencies?: Record<string, string>
  readonly peerDependencies?: Record<string, string>
  readonly devDependencies?: Record<string, string>
}

function* importProblems(folder: string, manifest: Manifest): Iterable<string> {
  const allowed = arrows[manifest.name.slice(scope.length)]
  if (!allowed) return yield `${manifest.name} is missing from the list of arrows`
  const declared = { ...manifest.dependencies, ...manifest.peerDependencies }

  for (const file of globSync(`${folder}/src/**/*.ts`).filter((path) => !/\.test(-d)?\.ts$/.test(path))) {
    for (const { fileName: target } of ts.preProcessFile(readFileSync(file, 'utf8')).importedFiles) {
      const name = /^(@[^/]+\/)?[^/]+/.exec(target)?.[0] ?? target
      if (target.startsWith('.')) {
        const isOutside = relative(join(folder, 'src'), join(dirname(file), target)).startsWith('..')
        if (isOutside) yield `${file} imports ${target}, which is outside its package's source`
      } else if (name.startsWith(scope) && !allowed.includes(name.slice(scope.length))) {
        yield `${file} imports ${name}, against the arrows`
      } else if (!target.startsWith('node:') && !(name in declared)) {
        yield `${file} imports ${name}, which its package.json does not list`
      }
    }
  }
}

function findCycle(manifests: readonly Manifest[], path: readonly string[]): readonly string[] | undefined {
  const { dependencies, devDependencies } = manifests.find(({ name }) => name === path.at(-1)) ?? {}
  for (const next of Object.keys({ ...dependencies, ...devDependencies })) {
    const cycle = path.includes(next) ? [...path, next] : findCycle(manifests, [...path, next])
    if (cycle) return cycle
  }
  return undefined
}

const root = process.argv[2] ?? '.'
const packages = globSync(join(root, 'packages/*/package.json')).map((file) => ({
  folder: dirname(file),
  manifest: JSON.parse(readFileSync(file, 'utf8')) as Manifest,
}))
const manifests = packages.map(({ manifest }) => manifest)
const published = packages.filter(({ manifest }) => !manifest.private)
const cycle = manifests.map(({ name }) => findCycle(manifests, [name])).find(Boolean)

const problems = published.flatMap(({ folder, manifest }) => [...importProblems(folder, manifest)])
if (cycle) problems.push(`Dependencies form a cycle: ${cycle.join(' → ')}`)
if (published.length === 0) problems.push(`No packages were found under ${root}`)
console.log(problems.join('\n') || `${published.length} packages import only along their arrows`)
process.exitCode = problems.length > 0 ? 1 : 0
