import { spawnSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'

it('names each import against the arrows, and a cycle of development dependencies', () => {
  const root = mkdtempSync(join(tmpdir(), 'reconcilekit-imports-'))
  onTestFinished(() => rmSync(root, { recursive: true }))
  const write = (name, manifest, source) => {
    mkdirSync(join(root, 'packages', name, 'src'), { recursive: true })
    writeFileSync(
      join(root, 'packages', name, 'package.json'),
      JSON.stringify({ name: `@reconcilekit/${name}`, ...manifest }),
    )
    writeFileSync(join(root, 'packages', name, 'src/index.ts'), source)
  }
  write('core', { devDependencies: { '@reconcilekit/lease': '*' } }, "import '../../lease/src/index.ts'; import 'yaml'")
  write('lease', { dependencies: { '@reconcilekit/core': '*' } }, "await import('@reconcilekit/storage/testing')")

  const { status, stdout } = spawnSync(process.execPath, [join(import.meta.dirname, 'check-imports.ts'), root])
  expect(status).toBe(1)
  for (const problem of ['outside its package', 'yaml, which', 'storage, against the arrows', 'form a cycle']) {
    expect(String(stdout)).toContain(problem)
  }
})
