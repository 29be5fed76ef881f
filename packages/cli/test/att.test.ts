import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { runDiag, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";

const demo = (name = "") => fileURLToPath(new URL(`../assets/demo/att/${name}`, import.meta.url));
const before = demo("synthetic-before");

test("report answers first, and fits one screen", async () => {
  const { exitCode, stdout, stderr } = await runDiag(["att", "report", before]);
  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: "" });
  expect(stdout).toMatch(/^Bound by memory latency: 95%/);
  expect(stdout.split("\n").length).toBeLessThan(40);
});

test("a converted directory gives the same JSON report as its source", async () => {
  const out = scratchDir();
  const converted = await runDiag(["att", "convert", before, "--out", out, "--compat", "--json"]);
  expect(JSON.parse(converted.stdout).runs[0].totals).toEqual({ waves: 16, instructions: 4816, unmatched: 0 });
  expect(existsSync(join(out, "stats_ui_output_att1.csv"))).toBe(true);
  const instructionsOf = async (input) =>
    JSON.parse((await runDiag(["att", "report", input, "--json"])).stdout).runs[0].instructions;
  const instructions = await instructionsOf(before);
  expect(instructions[0]).toMatchObject({ line: 7, isa: "s_waitcnt vmcnt(0)", source: "row_dot.hip:7", hits: 384 });
  expect(await instructionsOf(join(out, "ui_output_att1"))).toEqual(instructions);
});

test.for([
  ["missing.ndjson", undefined, "no such file"],
  ["empty.ndjson", "", "empty"],
  ["notes.txt", "hello\n", "not a raw trace"],
  ["x_shader_engine_0_1.att", "no trace at all", "not a thread trace"],
  ["folder", null, "no raw traces"],
])("%s gives one line and exit 2", async ([name, content, cause]) => {
  const path = join(scratchDir(), name);
  if (content === null) mkdirSync(path);
  else if (content !== undefined) writeFileSync(path, content);
  const { exitCode, stdout, stderr } = await runDiag(["att", "report", path]);
  expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: "" });
  expect(stderr).toMatch(new RegExp(`^diag: ${path}: .*${cause}.*\n$`));
});
