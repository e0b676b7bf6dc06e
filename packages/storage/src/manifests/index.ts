export { loadManifests, type LoadManifestsOptions } from './load.ts'
export { type Manifest, type ManifestFile, parseManifests, type ParseManifestsOptions } from './parse.ts'
