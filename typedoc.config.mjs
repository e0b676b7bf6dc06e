import { globSync } from 'node:fs'

export default {
  entryPoints: globSync('packages/*/src/{,*/}index.ts').filter((file) => !file.includes('store-trials')),
  plugin: ['typedoc-plugin-markdown'],
  out: 'docs/api',
  readme: 'none',
  outputFileStrategy: 'modules',
  parametersFormat: 'table',
  interfacePropertiesFormat: 'table',
  disableSources: true,
  excludeExternals: true,
  // Helper types that appear in signatures are not part of the API.
  validation: { notExported: false },
  treatWarningsAsErrors: true,
}
