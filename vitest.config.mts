import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{client,server}/test/**/*.test.ts'],
    // The default leaves a core idle, which on two cores doubles the time.
    maxWorkers: '100%',
    maxConcurrency: 2,
    testTimeout: 120_000,
    hookTimeout: 300_000,
  },
});
