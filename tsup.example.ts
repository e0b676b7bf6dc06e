import type { Options } from 'tsup'

/** Builds an example. Its build script names the entry points. */
const options: Options = {
  format: 'esm',
  target: 'node22',
  clean: true,
  // `node:sqlite` exists only under its prefix.
  removeNodeProtocol: false,
}

export default options
