import { globSync } from 'node:fs'
import type { Options } from 'tsup'
import example from './tsup.example.ts'

/** Builds a package: `src/index.ts`, and `src/<name>/index.ts` for each subpath that it exports. */
const options: Options = {
  ...example,
  entry: globSync(['src/index.ts', 'src/*/index.ts']),
  // Declarations take most of the time, and running an example needs none. Other packages' come from their builds.
  dts: !process.env.SKIP_DECLARATIONS && { compilerOptions: { customConditions: [] } },
}

export default options
