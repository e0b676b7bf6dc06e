import { globSync } from 'node:fs'
import type { Options } from 'tsup'
import example from './tsup.example.ts'

/** Builds a package: `src/index.ts`, and `src/<name>/index.ts` for each subpath that it exports. */
const options: Options = {
  ...example,
  entry: globSync(['src/index.ts', 'src/*/index.ts']),
  // Other packages' types come from their built declarations.
  dts: { compilerOptions: { customConditions: [] } },
}

export default options
