import { defineConfig } from 'vitest/config'

const roots = '{packages,examples,benchmarks,scripts}'

export default defineConfig({
  // Tests run the packages' sources, so none needs a build first.
  ssr: { resolve: { conditions: ['@reconcilekit/source'] } },
  test: {
    setupFiles: ['scripts/isolate-tests.ts'],
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: [`${roots}/**/*.test.ts`],
          exclude: ['**/node_modules/**', '**/*.live.test.ts', 'scripts/release/**'],
          globalSetup: ['scripts/name-live-suites.ts'],
          testTimeout: 60_000,
        },
      },
      {
        test: {
          name: 'types',
          include: [],
          typecheck: { enabled: true, include: [`${roots}/**/*.test-d.ts`], tsconfig: 'tsconfig.type-tests.json' },
        },
      },
      {
        extends: true,
        test: {
          name: 'live',
          include: [`${roots}/**/*.live.test.ts`],
          // Each suite starts its own servers, and some assert how soon a fault heals.
          fileParallelism: false,
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
      {
        // No `extends`: these tests run npm, which needs the user's own settings to reach a registry.
        test: {
          name: 'release',
          include: ['scripts/release/*.test.ts'],
          globalSetup: ['scripts/release/pack.ts'],
          testTimeout: 600_000,
          hookTimeout: 600_000,
        },
      },
    ],
  },
})
