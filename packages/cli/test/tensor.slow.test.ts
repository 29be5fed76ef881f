import { execFile, execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describeWith, diagCommand, programPath, runDiag, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { tensorOf, writeDumps } from "../../tensor-compare/test/write-dumps.ts";

/** A copy of the demo's dumps, and a way to run `diag tensor` beside them. */
function setUp() {
  const cwd = scratchDir();
  cpSync(join(import.meta.dirname, "../assets/demo/tensor"), cwd, { recursive: true });
  return { cwd, tensor: (...args) => runDiag(["tensor", ...args], { cwd }) };
}

test("the answer comes first, and nothing is written into the dumps", async () => {
  const { cwd, tensor } = setUp();
  const { exitCode, stdout, stderr } = await tensor("compare", "baseline", "target");
  expect([exitCode, stdout.split("\n")[0], stderr]).toEqual([
    1,
    "The runs first diverge at attn_out (layer_id=1): the target is the baseline times 2.",
    "",
  ]);
  expect(existsSync(join(cwd, "target/comparator_report.jsonl"))).toBe(false);
});

test("SGLang's flags write its report and pictures, and a later flag beats a preset", async () => {
  const { cwd, tensor } = setUp();
  const flags =
    "--baseline-path baseline --target-path target --output-format json --preset raw --grouping-skip-keys rank --filter attn_out";
  const pictures = "--visualize-per-token tokens.png --viz-bundle-details --viz-output-dir viz";
  const { exitCode, stdout, stderr } = await tensor(
    "compare",
    ...`${flags} ${pictures} --diff-threshold 0 --diff-threshold 0.5`.split(" "),
  );
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining("Report: target/comparator_report.jsonl")]);
  expect(readFileSync(join(cwd, "target/comparator_report.jsonl"), "utf8")).toBe(stdout);
  expect(JSON.parse(stdout.split("\n")[2]).diff.per_token_rel_diff).toHaveLength(12);
  const pngs = ["tokens.png", ...readdirSync(join(cwd, "viz")).map((name) => `viz/${name}`)];
  expect(pngs.map((path) => readFileSync(join(cwd, path), "latin1").slice(1, 4))).toEqual(["PNG", "PNG", "PNG"]);
});

test("SGLang's way of naming the runs keeps its rule, which does not judge tokens one by one", async () => {
  const [baseline, target] = [1, 2].map((factor) =>
    writeDumps([{ name: "x", value: tensorOf([4, 2], (token) => (token === 0 ? 1e4 : factor)) }]),
  );
  const exitCodeOf = async (...args) => (await runDiag(["tensor", "compare", ...args])).exitCode;
  expect(await exitCodeOf(baseline, target)).toBe(1);
  expect(await exitCodeOf("--baseline-path", baseline, "--target-path", target)).toBe(0);
});

test("parts merge into what one run prints, in workers too", async () => {
  const { cwd, tensor } = setUp();
  for (const index of [1, 2]) {
    writeFileSync(
      join(cwd, `${index}.json`),
      (await tensor("compare", "baseline", "target", "--shard", `${index}/2`, "--json")).stdout,
    );
  }
  const [merged, whole] = [
    await tensor("merge", "2.json", "1.json", "--json"),
    await tensor("compare", "baseline", "target", "--workers", "2", "--json"),
  ];
  expect([merged.exitCode, JSON.parse(merged.stdout)]).toEqual([1, JSON.parse(whole.stdout)]);
});

test("a run may come as an archive on standard input, and show lists a folder", async () => {
  const { cwd, tensor } = setUp();
  const input = execFileSync("tar", ["-cz", "target"], { cwd });
  const [node, ...cli] = diagCommand();
  const piped = spawnSync(node, [...cli, "tensor", "compare", "baseline", "-"], { cwd, input, encoding: "utf8" });
  expect([piped.status, piped.stdout]).toEqual([1, (await tensor("compare", "baseline", "target")).stdout]);
  expect((await tensor("show", "baseline")).stdout).toMatch(/^baseline \(folder\) holds 12 tensors/);
});

test("overrides come from YAML as Windows saves it", async () => {
  const { cwd, tensor } = setUp();
  writeFileSync(
    join(cwd, "o.yaml"),
    '\ufeffoverrides:\r\n  - {match: attn_out, dims: "s h # tp:replicated", side: target}\r\n',
    "utf16le",
  );
  expect(
    (await tensor("compare", "baseline", "target", "--filter", "attn_out___layer_id=1", "--override-config", "o.yaml"))
      .exitCode,
  ).toBe(0);
});

test.each([
  [["compare", "baseline", "nowhere"], "nowhere: no such file"],
  [["compare", "baseline", "empty.pt"], "empty.pt: the file is empty"],
  [["compare", "baseline", "."], "empty.pt"],
  [["show", "text.npy"], "text.npy: is not a torch.save"],
  [["merge", "text.npy"], "text.npy: not valid JSON"],
  [["compare", "baseline", "target", "--diff-threshold", "tiny"], "--diff-threshold takes"],
])("%j exits 2 with one line", async (args, cause) => {
  const { cwd, tensor } = setUp();
  writeFileSync(join(cwd, "empty.pt"), "");
  writeFileSync(join(cwd, "text.npy"), "hello");
  const { exitCode, stdout, stderr } = await tensor(...args);
  expect([exitCode, stdout, stderr.trim().split("\n")]).toEqual([2, "", [expect.stringContaining(cause)]]);
});

describeWith(["torch"], "the printed dumper", () => {
  test("makes a real two-rank job agree with a one-rank run, gradients included", async () => {
    const { cwd, tensor } = setUp();
    writeFileSync(join(cwd, "diag_dump.py"), (await tensor("python")).stdout);
    const job = join(import.meta.dirname, "../../tensor-compare/test/fixtures/two_rank_job.py");
    const env = { ...process.env, PYTHONPATH: cwd, GLOO_SOCKET_IFNAME: "lo" };
    const launch = (name, rank, size) =>
      promisify(execFile)(programPath("torch"), [job, join(cwd, name), rank, size], { env });
    await Promise.all([launch("one", "0", "1"), launch("two", "0", "2"), launch("two", "1", "2")]);
    const { exitCode, stdout } = await tensor("compare", "one", "two", "--diff-threshold", "1e-12", "--json");
    const names = [
      "up.output",
      "down.output",
      "total",
      "grad__down.output",
      "grad__param__down.weight",
      "grad__up.output",
      "grad__param__up.weight",
    ];
    expect(
      JSON.parse(stdout).tensors.map(({ name, tags, status, target }) => [tags.step, name, status, target.ranks]),
    ).toEqual(["0", "2"].flatMap((step) => names.map((name) => [step, name, "passed", [0, 1]])));
    expect(exitCode).toBe(0);
  });
});
