import { memoryFolder, memorySource } from "@diag/io";
import { demoPath, describeWith, runCoreInBrowser } from "@diag/testing";
import { expect, test } from "vitest";
import * as core from "../src/core.ts";
import { compareDumps, formatComparison, renderComparison, summarizeFile } from "../src/index.ts";
import { vector } from "./write-dumps.ts";

describeWith(["chromium"], "the core in a browser", () => {
  test("gives the results and reports of Node, whole or in parts", async () => {
    const found = await runCoreInBrowser("tensor-compare", demoPath("tensor"), async (core, folder) => {
      const [runs, options] = [[folder.get("baseline"), folder.get("target")], { details: true, pictures: "failing" }];
      const whole = await core.compareDumps(...runs, options);
      const parts = [1, 2].map((index) => core.compareDumps(...runs, { ...options, shard: { index, count: 2 } }));
      const [merged, summary] = [
        await core.mergeComparisons(await Promise.all(parts)),
        await core.summarizeFile(runs[0]),
      ];
      return { whole, merged, summary, text: core.formatComparison(whole), page: core.renderComparison(whole) };
    });
    const runs = [demoPath("tensor/baseline"), demoPath("tensor/target")];
    const whole = await compareDumps(...runs, { details: true, pictures: "failing" });
    const summary = await summarizeFile(runs[0]);
    const expected = { whole, merged: whole, summary, text: formatComparison(whole), page: renderComparison(whole) };
    expect(found).toEqual(JSON.parse(JSON.stringify(expected)));
    expect(whole.firstDivergent.diagnosis.kind).toBe("scale");
  });
});

test("the core takes its side inputs as sources, and says what it does without", async () => {
  const run = { x: vector([1, 2]) };
  const overrideConfig = memorySource("dims.yaml", "overrides: [{ match: x, dims: t }]");
  expect(
    await core.compareDumps(run, run, { overrideConfig, tokenizer: memoryFolder("empty", {}), workers: 2 }),
  ).toMatchObject({
    warnings: [{ code: "no_workers" }, { code: "tokenizer_unread" }],
    tensors: [{ target: { dims: "t" } }],
  });
  await expect(core.compareDumps(run, run, { noiseFrom: "a/path" })).rejects.toMatchObject({ code: "invalid_option" });
});
