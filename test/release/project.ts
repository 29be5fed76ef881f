import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { ROOT } from "../workspace.ts";

/** Runs a command on the given Node as a user would, without pnpm's variables, and gives its output. */
export function run([program, ...args], cwd, node = process.execPath, variables = {}) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(execpath|package|lifecycle|config_user_agent)|NODE_PATH|INIT_CWD)/.test(name),
  );
  // npm 12 installs from git only when told to.
  const env = {
    ...Object.fromEntries(inherited),
    PATH: dirname(node) + delimiter + process.env.PATH,
    npm_config_allow_git: "all",
    ...variables,
  };
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd, env, encoding: "utf8" });
  if (status !== 0) throw new Error(`${program} ${args.join(" ")} failed: ${error ?? ""}\n${stdout}\n${stderr}`);
  return stdout;
}

export function pnpm(cwd, ...args) {
  const { packageManager } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  return run(["npx", "--yes", packageManager, ...args], cwd);
}

/** An empty project outside the checkout, with only these packages installed. */
export function projectWith(packages, node) {
  const folder = mkdtempSync(join(tmpdir(), "diag-project-"));
  writeFileSync(join(folder, "package.json"), '{ "type": "module", "private": true }');
  run(["npm", "install", "--no-audit", "--no-fund", "--prefer-offline", ...packages], folder, node);
  return folder;
}

export function oldestNode() {
  const node = process.env.DIAG_TEST_BUNDLE_NODE;
  if (!node) throw new Error("set DIAG_TEST_BUNDLE_NODE to a Node 20, which .ci/install fetches");
  return node;
}
