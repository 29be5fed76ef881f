import { readdirSync } from "node:fs";
import { defineConfig } from "vitest/config";

const packages = readdirSync(new URL("packages", import.meta.url)).map((name) => ({
  test: {
    name,
    root: `packages/${name}`,
    include: ["test/**/*.test.ts"],
    setupFiles: ["../testing/src/seed-properties.ts"],
    // These only stop a hang; speed is judged by the benchmarks.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
}));

export default defineConfig({
  test: {
    // The default leaves one core idle, which is half of a small machine.
    maxWorkers: "100%",
    globalSetup: ["packages/testing/src/global-setup.ts"],
    reporters: ["default", "./packages/testing/src/skip-reporter.ts"],
    projects: [...packages, { test: { name: "workspace", include: ["test/*.test.ts"], testTimeout: 120_000 } }],
  },
});
