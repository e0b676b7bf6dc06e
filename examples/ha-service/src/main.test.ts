import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, it } from 'vitest'

it('fails no request in a clean stop, recovers from a crash, and exits by itself', async () => {
  const args = ['--conditions=@reconcilekit/source', join(import.meta.dirname, 'main.ts')]
  const { stdout } = await promisify(execFile)(process.execPath, args, { timeout: 50_000 })
  const scenes = stdout.split(/^(?=\S)/m).map((scene) => {
    const field = (name: string) => new RegExp(`${name}: +(.*)`).exec(scene)![1]!
    const hosts = (name: string) => [...field(name).matchAll(/127\.0\.0\.(\d)/g)].map(([, host]) => host).join()
    return { members: hosts('members'), served: hosts('served'), failed: Number(field('failed')) }
  })

  expect(scenes).toMatchObject([
    { members: '1,2,3', served: '1,2,3', failed: 0 },
    { members: '1,3', served: expect.stringMatching(/^1,.*3$/), failed: 0 },
    { members: '1', failed: expect.toSatisfy((count) => count > 0) },
    { members: '1', served: '1', failed: 0 },
  ])
})
