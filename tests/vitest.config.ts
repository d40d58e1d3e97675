import { configDefaults, defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // The sample projects have tests of their own.
    exclude: [...configDefaults.exclude, "projects/{node,python,cargo}/**"],
    testTimeout: 300_000,
    hookTimeout: 120_000,
    maxWorkers: 3,
  },
});
