import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, inject, onTestFinished, test } from "vitest";
import { LIBRARIES, ROOT } from "../workspace.ts";
import { oldestNode, projectWith, run } from "./project.ts";

const tarball = (name) => join(inject("tarballs"), `${name}.tgz`);

const ROUTES = {
  "the bundle's tarball": [tarball("bundle")],
  "the six packages' tarballs": [...LIBRARIES, "cli"].map(tarball),
  "a git URL": [`git+${pathToFileURL(ROOT)}`],
};
const NODES = { 20: oldestNode(), 24: process.execPath };

test.each(Object.keys(ROUTES).flatMap((route) => Object.keys(NODES).map((major) => [route, major])))(
  "installed from %s on Node %s, the CLI runs the demo",
  (route, major) => {
    const node = NODES[major];
    const project = projectWith(ROUTES[route], node);
    onTestFinished(() => rmSync(project, { recursive: true }));
    expect(run(["node", "--version"], project, node)).toMatch(`v${major}.`);
    expect(run([join(project, "node_modules/.bin/diag"), "demo"], project, node)).toContain("$ diag probe export");
    expect(existsSync(join(project, "diag-demo/index.html"))).toBe(true);
  },
);

test("the CLI's own tarball passes publint", () => {
  expect(run([join(ROOT, "node_modules/.bin/publint"), "--strict", tarball("cli")], ROOT)).toContain("All good");
});
