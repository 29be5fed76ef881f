// Builds the bundle when npm installs this repository from a git URL. Plain JavaScript: it runs on Node 20.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename } from "node:path";

const startedByPnpm = basename(process.env.npm_execpath ?? "").includes("pnpm");
const isPacking = process.env.npm_lifecycle_event === "prepack";
// npm runs `prepare` after `prepack`, and so builds what it packs. Under pnpm, building is a step of its own.
if (startedByPnpm && isPacking) await import("./require-build.mjs");
if (!startedByPnpm && !isPacking) {
  const { packageManager } = JSON.parse(readFileSync("package.json", "utf8"));
  for (const command of [["install", "--frozen-lockfile"], ["bundle"]]) {
    // CI=true lets pnpm replace npm's node_modules without asking.
    execFileSync("npx", ["--yes", packageManager, ...command], {
      stdio: "inherit",
      env: { ...process.env, CI: "true" },
    });
  }
}
