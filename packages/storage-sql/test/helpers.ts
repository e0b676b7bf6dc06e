import { execFile } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { Widget } from '@reconcilekit/storage/testing'
import { onTestFinished } from 'vitest'
import { sqliteAddress } from './addresses.ts'

export { postgresAddress, sqliteAddress } from './addresses.ts'

export function tempFile(name = 'store.db') {
  const folder = mkdtempSync(join(tmpdir(), 'reconcilekit-sql-'))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  return join(folder, name)
}

export async function closedAfterTest(opening) {
  const storage = await opening
  onTestFinished(() => storage.close())
  return storage
}

export const ref = (name) => ({ namespace: 'default', name })
export const put = (storage, name, spec = {}) =>
  storage.apply(Widget, { metadata: ref(name), spec }, { manager: 'test' })
export const names = async (storage) => (await storage.list(Widget)).items.map(({ metadata }) => metadata.name)

/** An open watch from the newest revision. Call the result for the name in the next event. */
export async function watching(storage) {
  const events = storage.watch(Widget, { after: (await storage.list(Widget)).revision })[Symbol.asyncIterator]()
  await events.next()
  return async () => {
    for (;;) {
      const { value } = await events.next()
      if (value?.type !== 'bookmark') return value?.object.metadata.name
    }
  }
}

/** Runs a program that has `Widget` and the package's exports in scope, and returns what it printed. */
export async function runProgram(code) {
  const imports = `
    import { postgresStorage, sqliteStorage } from '${sqliteAddress('').module}'
    import { Widget } from '@reconcilekit/storage/testing'`
  const args = ['--conditions=@reconcilekit/source', '--input-type=module', '--eval', `${imports}\n${code}`]
  return (await promisify(execFile)(process.execPath, args, { cwd: import.meta.dirname, timeout: 50_000 })).stdout
}
