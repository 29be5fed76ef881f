import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describeWith, runDiag, scratchDir, sharedPath } from "@diag/testing";
import { expect, test } from "vitest";

const KINDS = {
  nan: { kind: "non_finite", coord: [5, 3], count: 1 },
  pp2: { kind: "sign" },
  "tp2-bad-shard": { kind: "bad_shard", axis: "attn_tp", axisRank: 1 },
  "replicated-mismatch": { kind: "replica_differs", axis: "tp", axisRank: 1, coord: [4, 9] },
  "duplicates-nested": { kind: "channels_permuted", pattern: "reversed" },
  "forward-hook-passes": { kind: "zeroed", whole: true },
  "bug-one-token": { kind: "zeroed", tokens: [[7, 7]] },
  "bug-mask-layer1": { kind: "unexplained" },
};
const JUMPS = { "bug-below-threshold": "mlp_output (layer_id=1)", thresholds: "hidden" };
// Wording, and flags that this test sets otherwise.
const FREE_TEXT = /^(sample|message|exception_\w+|predicate|viz_output_dir|report_path|output_format)$/;

const parseLines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

function expectTensors(found, expected) {
  expect(found.map(({ name, tags, status }) => [name, tags.layer_id, status])).toEqual(
    expected.map(({ name, layer_id, status }) => [name, layer_id?.toString(), status]),
  );
  for (const [index, row] of expected.entries()) {
    for (const [ours, theirs] of Object.entries({
      relDiff: "rel_diff",
      maxAbsDiff: "max_abs_diff",
      meanAbsDiff: "mean_abs_diff",
      numel: "numel",
    })) {
      const [value, truth] = [found[index][ours], row[theirs]];
      if (typeof truth === "string" || truth === 0) expect(value, `${row.name} ${ours}`).toBe(truth);
      else if (truth !== undefined) expect(value / truth, `${row.name} ${ours}`).toBeCloseTo(1, 6);
    }
  }
}

/** Where `ours` lacks or contradicts a field of `theirs`. */
function disagreements(ours, theirs, path, tolerance) {
  if (typeof theirs === "number" && typeof ours === "number") {
    return Math.abs(ours - theirs) <= tolerance * Math.max(1, Math.abs(theirs))
      ? []
      : [`${path}: ${ours}, not ${theirs}`];
  }
  if (typeof theirs === "string" && theirs.includes("tensor(")) return [];
  if (theirs === null || typeof theirs !== "object" || ours === null || typeof ours !== "object") {
    return ours === theirs || (theirs === null && /stats|percentiles/.test(path))
      ? []
      : [`${path}: ${JSON.stringify(ours)}, not ${JSON.stringify(theirs)}`];
  }
  if (Array.isArray(theirs) && ours.length !== theirs.length)
    return [`${path}: ${ours.length} items, not ${theirs.length}`];
  return Object.keys(theirs)
    .filter(
      (key) =>
        !FREE_TEXT.test(key) && !(key === "max_diff_coord" || key.endsWith("_at_max") ? tolerance > 1e-4 : false),
    )
    .flatMap((key) => disagreements(ours[key], theirs[key], `${path}.${key}`, tolerance));
}

describeWith(["shared"], "the cases with ground truth", () => {
  const root = sharedPath("tensor-compare/cases");
  const truthOf = (name) => JSON.parse(readFileSync(join(root, name, "expected.json"), "utf8"));
  const compare = (name, ...args) =>
    runDiag(["tensor", "compare", "baseline", "target", ...args], { cwd: join(root, name) });

  test.each(readdirSync(root))("%s", async (name) => {
    const truth = truthOf(name);
    const reportPath = join(scratchDir(), "report.jsonl");
    const run = await compare(name, ...truth.args, "--json", "--report-path", reportPath);
    expect(run.exitCode, run.stderr).toBe(truth.exit_code);
    const { tensors, firstDivergent, warnings } = JSON.parse(run.stdout);
    expectTensors(tensors, truth.tensors);
    expect(firstDivergent && [firstDivergent.name, firstDivergent.tags.layer_id]).toEqual(
      truth.first_divergent && [truth.first_divergent.name, truth.first_divergent.layer_id?.toString()],
    );
    if (KINDS[name]) expect(firstDivergent.diagnosis).toMatchObject(KINDS[name]);
    expect(warnings.filter(({ code }) => code === "error_jump").map(({ message }) => message)).toEqual(
      JUMPS[name] ? [expect.stringContaining(JUMPS[name])] : [],
    );
    for (const { args, exit_code } of truth.variants)
      expect((await compare(name, ...args)).exitCode, args.join(" ")).toBe(exit_code);

    const upstreamPath = join(root, name, "upstream.jsonl");
    if (!existsSync(upstreamPath) || truth.upstream.crash) return;
    const wrong = truth.upstream.disagrees_on.map((tensor) => tensor.name);
    const isRight = (record) => !wrong.includes(record.name) && !(record.type === "summary" && wrong.length > 0);
    const [ours, theirs] = [reportPath, upstreamPath].map((path) =>
      parseLines(readFileSync(path, "utf8")).filter(isRight),
    );
    expect(ours.map(({ type, name }) => [type, name])).toEqual(theirs.map(({ type, name }) => [type, name]));
    // The original rounds partial sums to their dtype.
    const toleranceOf = (record) => (JSON.stringify(record).includes("reduce_sum") ? 2e-2 : 1e-5);
    expect(
      theirs.flatMap((record, index) =>
        disagreements(ours[index], record, record.name ?? record.type, toleranceOf(record)),
      ),
    ).toEqual([]);
  });

  test("dims are inferred, and the printed overrides give the same result", async () => {
    const inferred = JSON.parse((await compare("tp2-no-dims", "--infer-dims", "--json")).stdout);
    expectTensors(inferred.tensors, truthOf("tp2-no-dims").inferred);
    expect(inferred.firstDivergent).toMatchObject({
      name: "mlp_act",
      diagnosis: { kind: "bad_shard", axis: "tp", axisRank: 1 },
    });
    const { message } = inferred.warnings.find(({ code }) => code === "dims_inferred");
    const flags = [...message.matchAll(/(--\S+) '([^']*)'/g)].flatMap((match) => match.slice(1));
    expectTensors(
      JSON.parse((await compare("tp2-no-dims", ...flags, "--json")).stdout).tensors,
      truthOf("tp2-no-dims").inferred,
    );
  });
});
