import { readdirSync } from 'node:fs'
import { stripTypeScriptTypes } from 'node:module'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { describe, expect, inject, it } from 'vitest'
import { exec, execIsolated, manifestIn, newProject, pinned, publishedFolders, root, writeFiles } from './project.ts'
import { samplesIn } from './samples.ts'

const tarballs = inject('tarballs')
const { reconcilekit: umbrella, ...scoped } = tarballs
const folderFor = (name) => join(inject('scratch'), name)
const firstController = samplesIn(join(root, 'README.md'))[0].code
const subpaths = Object.keys(manifestIn(root).exports).filter((subpath) => subpath !== './package.json')

describe.each([
  ['the root tarball', [umbrella], 'reconcilekit/'],
  ['a git URL', [`git+${pathToFileURL(root).href}`], 'reconcilekit/'],
  ['the scoped tarballs', Object.values(scoped), '@reconcilekit/'],
])('an install of %s', (name, specs, prefix) => {
  const folder = folderFor(name.replaceAll(' ', '-'))

  it("runs the README's first controller, from JavaScript and from strict TypeScript", () => {
    newProject(folder, [...specs, ...pinned('typescript', '@types/node')])
    const code = firstController.replaceAll("from 'reconcilekit/", `from '${prefix}`)
    writeFiles(folder, { 'first.ts': code, 'first.js': stripTypeScriptTypes(code) })

    exec(folder, 'node_modules/.bin/tsc')
    expect([execIsolated(folder, 'first.js'), execIsolated(folder, 'first.ts')]).toEqual([
      '{ total: 18 }\n',
      '{ total: 18 }\n',
    ])
  })

  it('loads every entry without the optional peers, and names a peer when it is needed', () => {
    const imports = subpaths.map((subpath) => `await import('${prefix}${subpath.slice(2)}')`)
    const script = `${imports.join('\n')}
      const { postgresStorage } = await import('${prefix}storage-sql')
      const { operations } = await import('${prefix}controller/operations')
      const { tracing } = await import('${prefix}controller/tracing')
      const { runOnce } = await import('${prefix}controller')
      const { memoryStorage } = await import('${prefix}storage')
      const observing = (observer) => () => runOnce([], { storage: memoryStorage(), observers: [observer] })
      const postgres = () => postgresStorage({ url: 'postgres://localhost/none?host=${folder}' })
      for (const use of [postgres, observing(operations({ listen: '127.0.0.1:0' })), observing(tracing())]) {
        await use().catch((error) => console.log(error.message.split('npm install ')[1]))
      }`
    writeFiles(folder, { 'peers.js': script })
    expect(execIsolated(folder, 'peers.js')).toBe('pg\n@prometheus-io/client\n@opentelemetry/api\n')
  })

  it('names kubernetes-models when a field of a built-in kind is read without it', () => {
    const code = `import type { Stored } from '${prefix}core'
      import type { Pod } from '${prefix}kinds'
      export const specOf = (pod: Stored<Pod>) => pod.spec`
    writeFiles(folder, { 'kinds.ts': code })
    expect(() => exec(folder, 'node_modules/.bin/tsc', '--skipLibCheck')).toThrow(/'spec' .*NeedsKubernetesModels/)
  })
})

it('an install of the workqueue alone brings no Kubernetes or database client', () => {
  const folder = folderFor('workqueue')
  newProject(folder, [scoped['@reconcilekit/workqueue'], scoped['@reconcilekit/core']])
  const installed = readdirSync(join(folder, 'node_modules')).filter((name) => !name.startsWith('.'))
  expect(installed).toEqual(['@reconcilekit', 'yaml'])
})

it('the root package offers every entry of every package, and has their version and dependencies', () => {
  const manifests = publishedFolders().map(manifestIn)
  const thirdParty = (field) =>
    Object.fromEntries(
      manifests
        .flatMap((one) => Object.entries(one[field] ?? {}))
        .filter(([name]) => !name.startsWith('@reconcilekit/')),
    )
  const entries = manifests.flatMap(({ name, exports }) =>
    Object.keys(exports).map((subpath) => `./${name.split('/')[1]}${subpath.slice(1)}`),
  )
  expect(new Set(manifests.map(({ version }) => version))).toEqual(new Set([manifestIn(root).version]))
  expect(subpaths.toSorted()).toEqual(entries.filter((entry) => !entry.endsWith('/internal')).toSorted())
  expect(manifestIn(root).dependencies).toEqual(thirdParty('dependencies'))
  expect(manifestIn(root).peerDependencies).toEqual(thirdParty('peerDependencies'))
})

it.each(Object.keys(tarballs))('%s passes publint and attw', (name) => {
  expect(exec(root, 'publint', '--strict', tarballs[name])).toContain('All good')
  exec(root, 'attw', '--profile', 'esm-only', tarballs[name])
})
