import { configDefaults, defineConfig } from "vitest/config";

// scripts/cluster.sh sets this. Its tests switch parts of the one cluster off, so they take turns.
const hasCluster = Boolean(process.env.LAB);

export default defineConfig({
  test: {
    include: [hasCluster ? "cluster/*.test.ts" : "**/*.test.ts"],
    // The sample projects have tests of their own.
    exclude: [...configDefaults.exclude, "projects/{node,python,cargo}/**", ...(hasCluster ? [] : ["cluster/**"])],
    tags: [{ name: "long", description: "A plain `npm test` leaves it out." }],
    testTimeout: 300_000,
    hookTimeout: 120_000,
    maxWorkers: hasCluster ? 1 : 3,
  },
});
