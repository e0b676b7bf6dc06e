import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, it } from 'vitest'

it('renders each page once, the urgent one first and the flaky one after two retries', () => {
  const output = execFileSync(process.execPath, [join(import.meta.dirname, '../dist/main.js')], { encoding: 'utf8' })
  expect(output.trim().split('\n')).toEqual([
    'Rendered /urgent',
    'Rendered /home',
    'Rendered /about',
    'Will retry /flaky: the renderer is busy',
    'Will retry /flaky: the renderer is busy',
    'Rendered /flaky',
  ])
})
