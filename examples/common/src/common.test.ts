import { expect, it } from 'vitest'
import { parseLease, parseStore, UsageError } from './index.ts'

it('parses a Lease name, and refuses anything else', () => {
  expect(parseLease('kube-system/my.leader')).toEqual({ namespace: 'kube-system', name: 'my.leader' })
  for (const text of ['', 'name', 'a/', '/b', 'a/b/c', 'A/b']) expect(() => parseLease(text), text).toThrow(UsageError)
})

it('opens a store whatever the case of its scheme, with or without the colon', async () => {
  for (const url of ['memory:', 'memory', 'Memory:']) expect(await parseStore(url).open()).toHaveProperty('load')
})

it.each(['mysql://me:hunter2@db/x', 'memory://me:hunter2@db', 'password=hunter2'])('refuses %s unquoted', (url) => {
  expect(() => parseStore(url)).toThrow(UsageError)
  expect(() => parseStore(url)).not.toThrow(/hunter2/)
})
