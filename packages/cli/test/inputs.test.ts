import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { demoPath, diagCommand, PACKINGS, runDiag } from "@diag/testing";
import { expect, test } from "vitest";
import { CONTENTS } from "../src/recognise/contents.ts";

test("the docs list the formats of the libraries' tables", async () => {
  const path = fileURLToPath(new URL("../../../docs/inputs.md", import.meta.url));
  const [prose] = readFileSync(path, "utf8").split("## Formats\n");
  const rows = CONTENTS.map(({ what, formats }) => `- **${what}:** ${formats.map(({ name }) => name).join("; ")}\n`);
  await expect(`${prose}## Formats\n\n${rows.join("")}`).toMatchFileSnapshot(path);
});

test.each([
  ["flight", "flight analyze", 1],
  ["tensor", "tensor compare", 1],
  ["att", "att report", 0],
])("an archive of the demo's %s goes to diag %s", async (tool, command, exitCode) => {
  const run = await runDiag([PACKINGS["a zip"](demoPath(tool)).path, "--json"]);
  expect(run).toMatchObject({ exitCode, stderr: expect.stringContaining(`Running: diag ${command} `) });
});

test.each([
  [["flight", "analyze"], "flight", { culpritRanks: [expect.any(Number)] }],
  [["tensor", "show"], "probe/step-0.pt", { schema: expect.anything() }],
])("diag %j reads a tarball from a pipe", (command, inner, expected) => {
  const [program, ...first] = diagCommand();
  const input = execFileSync("tar", ["-czf", "-", "-C", demoPath(), inner]);
  const { stdout } = spawnSync(program, [...first, ...command, "-", "--json"], { input, encoding: "utf8" });
  expect(JSON.parse(stdout)).toMatchObject(expected);
});
