// Writes and compacts until it is killed, and prints the name of each acknowledged object.
import { writeSync } from 'node:fs'
import { backendStorage } from '@reconcilekit/storage'
import { Widget } from '@reconcilekit/storage/testing'
import { fileBackend } from '../src/file-backend.ts'

const storage = backendStorage(fileBackend(process.argv[2]))
for (let count = 1; count < 5000; count++) {
  const { metadata } = await storage.create(Widget, { metadata: { namespace: 'default', generateName: 'a-' } })
  writeSync(1, `${metadata.name}\n`)
  if (count % 3 === 0) await storage.compact()
}
