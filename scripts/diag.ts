// `pnpm diag`: builds the bundle if a source is newer, and runs it in the folder from which pnpm was called.
import { execFileSync, spawnSync } from "node:child_process";
import { globSync, statSync, utimesSync } from "node:fs";
import { constants } from "node:os";
import { resolve } from "node:path";

// The last file that a build writes.
const BUILT = "dist/NOTICES.txt";
const SOURCES = [
  "packages/*/{src,browser,wasm,assets}{,/**}",
  "packages/*/package.json",
  "pnpm-lock.yaml",
  "tsup.config.ts",
];

const changedMs = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const builtMs = changedMs(BUILT);
if (globSync(SOURCES).some((path) => changedMs(path) >= builtMs)) {
  const start = new Date();
  execFileSync("tsup", ["--silent"], { stdio: ["ignore", 2, 2] });
  // An edit during the build may have come too late for it.
  utimesSync(BUILT, start, start);
}

// Ctrl-C reaches the CLI too, which decides how to end.
process.on("SIGINT", () => undefined);
const args = [resolve("dist/diag.js"), ...process.argv.slice(2)];
const { status, signal } = spawnSync(process.execPath, args, { cwd: process.env.INIT_CWD, stdio: "inherit" });
// 1 would mean a finding.
process.exitCode = signal ? 128 + constants.signals[signal] : (status ?? 2);
