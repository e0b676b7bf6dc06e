import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, it } from 'vitest'

it('follows a page from its creation to its deletion', () => {
  const output = execFileSync(process.execPath, [join(import.meta.dirname, '../dist/main.js')], { encoding: 'utf8' })
  expect(output).toBe('Rendered site/home: Hello\nRendered site/home: Welcome\nRemoved site/home\n')
})
