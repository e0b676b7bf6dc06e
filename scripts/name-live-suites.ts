import { globSync } from 'node:fs'

/** Ends a run of the server-free tests by naming the suites that it left out. */
export function teardown(): void {
  const suites = globSync('{packages,examples}/*/{src,test}/**/*.live.test.ts').toSorted()
  console.log('Left out, as it installs the packed packages: scripts/release (run "npm run test:release")')
  console.log(`Left out, as they need real servers (run "npm run test:live"):\n  ${suites.join('\n  ')}`)
}
