import { defineConfig } from "vitest/config";

// Kept apart from `pnpm test`, since these pack, install from the registry, and take minutes.
export default defineConfig({
  test: {
    root: import.meta.dirname,
    globalSetup: ["pack.ts"],
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});
