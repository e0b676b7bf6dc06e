const module = new URL('../src/index.ts', import.meta.url).href

export const sqliteAddress = (path) => ({ module, factory: 'sqliteStorage', options: { path } })
export const postgresAddress = (options) => ({ module, factory: 'postgresStorage', options })
