import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describeWith, diagCommand, programPath, runDiag, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";

const demo = (name = "") => fileURLToPath(new URL(`../assets/demo/att/${name}`, import.meta.url));
const [before, after] = [demo("synthetic-before"), demo("synthetic-after")];
const RECORDS = "records.ndjson.gz";

test("report answers first, and fits one screen", async () => {
  const { exitCode, stdout, stderr } = await runDiag(["att", "report", before]);
  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: "" });
  expect(stdout).toMatch(/^Bound by memory latency: 95%/);
  expect(stdout.split("\n").length).toBeLessThan(40);
});

test("an archive from standard input gives the report of its folder, and its Perfetto trace", async () => {
  const [[program, ...first], out] = [diagCommand(), scratchDir()];
  const flags = ["--perfetto", join(out, "trace.json")];
  const input = execFileSync("tar", ["-czf", "-", "-C", demo(), "synthetic-before"]);
  const piped = execFileSync(program, [...first, "att", "report", "-", ...flags], { input, encoding: "utf8" });
  expect(piped).toBe((await runDiag(["att", "report", before])).stdout);
  expect(readFileSync(join(out, "trace.json"), "utf8")).toContain("s_waitcnt vmcnt(0)");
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
  ["notes.txt", "hello\n", "is not a raw thread trace"],
  ["x_shader_engine_0_1.att", "no trace at all", "not a thread trace"],
  ["folder", null, "no raw thread trace"],
])("%s gives one line and exit 2", async ([name, content, cause]) => {
  const path = join(scratchDir(), name);
  if (content === null) mkdirSync(path);
  else if (content !== undefined) writeFileSync(path, content);
  const { exitCode, stdout, stderr } = await runDiag(["att", "report", path]);
  expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: "" });
  expect(stderr).toMatch(new RegExp(`^diag: ${path}: .*${cause}.*\n$`));
});

test("diff gates CI, and writes its page", async () => {
  const page = join(scratchDir(), "diff.html");
  const faster = await runDiag(["att", "diff", before, after, "--fail-above", "5", "--html", page]);
  expect([faster.exitCode, faster.stdout.slice(0, 13), existsSync(page)]).toEqual([0, "Faster by 62%", true]);
  const slower = await runDiag([
    "att",
    "diff",
    demo(),
    demo(),
    "--run",
    join(after, RECORDS),
    "--run",
    join(before, RECORDS),
    "--fail-above",
    "5%",
    "--json",
  ]);
  expect([slower.exitCode, JSON.parse(slower.stdout).gate.outcome]).toEqual([1, "failed"]);
});

test("report writes a page and a Perfetto trace, and keeps them out of its JSON", async () => {
  const cwd = scratchDir();
  const { stdout } = await runDiag(["att", "report", before, "--html", "r.html", "--perfetto", "r.json", "--json"], {
    cwd,
  });
  expect(readdirSync(cwd).sort()).toEqual(["r.html", "r.json"]);
  expect(JSON.parse(stdout).runs[0]).not.toHaveProperty("pictures");
});

test("list, decode and check work together, and check exits 1 on a useless capture", async () => {
  const cwd = scratchDir();
  expect((await runDiag(["att", "list", demo()])).stdout).toMatch(/^2 runs/);
  await runDiag(["att", "decode", before, "--out", "decoded"], { cwd });
  expect(await runDiag(["att", "check", "decoded"], { cwd })).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("is valid"),
  });
  writeFileSync(join(cwd, "none.ndjson"), '{"t":"se","se":0}\n');
  expect(await runDiag(["att", "check", "none.ndjson"], { cwd })).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("--att-target-cu"),
  });
});

describeWith(["cc"], "--decoder amd, with a stand-in library", () => {
  test("decodes in a child process, whose crash is one line", async () => {
    const cwd = scratchDir();
    const source = fileURLToPath(new URL("../../att-output/test/fixtures/stand-in-decoder.c", import.meta.url));
    execFileSync(programPath("cc"), ["-shared", "-fPIC", source, "-o", "librocprof-trace-decoder.so"], { cwd });
    const reportOn = (bytes) => {
      writeFileSync(join(cwd, "a.att"), bytes);
      const index = ["--code-index", join(before, "code-index.json")];
      return runDiag(["att", "report", "a.att", "--decoder", "amd", ...index, "--json"], {
        cwd,
        env: { ROCPROF_ATT_LIBRARY_PATH: cwd },
      });
    };
    expect(JSON.parse((await reportOn("trace")).stdout).runs[0].totals).toEqual({
      waves: 1,
      instructions: 16,
      unmatched: 0,
    });
    expect(await reportOn("C")).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(/^diag: a.att: .* crashed \(SIGSEGV\)\n$/),
    });
  });
});
