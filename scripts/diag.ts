// `pnpm diag`: builds the bundle if a source is newer, and runs it in the folder from which pnpm was called.
import { execFileSync, spawnSync } from "node:child_process";
import { globSync, statSync } from "node:fs";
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
if (globSync(SOURCES).some((path) => changedMs(path) >= builtMs))
  execFileSync("tsup", ["--silent"], { stdio: ["ignore", 2, 2] });

// Ctrl-C reaches the CLI too, which decides how to end.
process.on("SIGINT", () => undefined);
const args = [resolve("dist/diag.js"), ...process.argv.slice(2)];
process.exitCode = spawnSync(process.execPath, args, { cwd: process.env.INIT_CWD, stdio: "inherit" }).status ?? 1;
