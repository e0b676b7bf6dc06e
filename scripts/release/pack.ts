import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { TestProject } from 'vitest/node'
import { exec, manifestIn, publishedFolders, root } from './project.ts'

declare module 'vitest' {
  interface ProvidedContext {
    /** A folder for the tests' projects. */
    scratch: string
    /** The path of each package's tarball, by its name. */
    tarballs: Record<string, string>
  }
}

/** Packs the built packages once, for all the release tests. */
export default function setup(project: TestProject): () => void {
  const scratch = mkdtempSync(join(tmpdir(), 'reconcilekit-release-'))
  const tarballs: Record<string, string> = {}
  for (const folder of [root, ...publishedFolders()]) {
    const { name } = manifestIn(folder)
    tarballs[name] = join(scratch, `${name.replace(/\W/g, '_')}.tgz`)
    exec(folder, 'pnpm', 'pack', '--out', tarballs[name])
  }
  project.provide('scratch', scratch)
  project.provide('tarballs', tarballs)
  return () => rmSync(scratch, { recursive: true, force: true })
}
