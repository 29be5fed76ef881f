import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { formatOf } from "@diag/io";
import { demoPath, describeWith, runCoreInBrowser, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import * as core from "../src/core.ts";
import * as att from "../src/index.ts";
import { codesOf, ENTRY } from "./captures.ts";
import { buildCodeObject } from "./code-object.ts";
import { gfx9Trace } from "./raw/gfx9-trace.ts";
import { rdnaTrace } from "./raw/rdna-trace.ts";
import { gfx12 } from "./raw-tokens.ts";

/** Runs in Node and in the page, so it uses nothing from around it. `at` gives the input of a name. */
async function answersOf(api, at) {
  const answers = [];
  const raw = (name) => [at(name), { codeIndex: at(`${name}.json`) }];
  for (const [input, options] of [[at("synthetic-before")], [at("viewer")], raw("gfx9"), raw("gfx12")]) {
    const report = await api.reportTrace(input, { ...options, pictures: true });
    const [check, list] = [await api.checkTrace(input, options), await api.listRuns(input, options)];
    answers.push(report, api.formatReport(report), api.renderReport(report), check, api.formatCheck(check), list);
  }
  const diff = await api.diffTraces(at("viewer"), at("synthetic-after"), { pictures: true, failAbovePercent: 5 });
  return [...answers, diff, api.formatDiff(diff), api.renderDiff(diff)];
}

describeWith(["chromium"], "the core in a browser", () => {
  test("reports, checks and diffs the demo, its viewer directory and raw traces as Node does", async () => {
    const root = scratchDir();
    cpSync(demoPath("att"), root, { recursive: true });
    await att.convertTrace(join(root, "synthetic-before"), { out: join(root, "viewer"), sourceRoots: [root] });
    for (const [name, { bytes, code }] of Object.entries({ gfx9: gfx9Trace(), gfx12: rdnaTrace(12) })) {
      mkdirSync(join(root, name));
      writeFileSync(join(root, name, "1_2_shader_engine_0_1.att"), bytes);
      writeFileSync(join(root, `${name}.json`), JSON.stringify(code));
    }
    const inNode = await answersOf(att, (name) => join(root, name));
    expect(inNode[6].runs[0].pictures.sources).toHaveLength(1);
    const work = `(core, folder) => (${answersOf})(core, (name) => folder.get(name))`;
    expect(await runCoreInBrowser("att-output", root, work)).toEqual(JSON.parse(JSON.stringify(inNode)));
  });
});

describeWith(["clang"], "without LLVM", () => {
  test("the core reads the waves, says what it lacks, and gives no verdict or all-clear", async () => {
    const object = readFileSync(buildCodeObject(join(scratchDir(), "k.out")));
    const trace = gfx12.trace([gfx12.entry(ENTRY), gfx12.start(), gfx12.valu, gfx12.end]);
    const folder = core.memoryFolder("capture", { "a.att": trace, "k.hsaco": object });
    const [run] = (await core.reportTrace(folder)).runs;
    expect(run).toMatchObject({ target: "gfx1200", verdict: { bound: "undecided" }, totals: { waves: 1 } });
    expect(codesOf(run)).toEqual(["no_disassembler", "unmatched"]);
    expect((await core.checkTrace(folder)).ok).toBe(false);
  });
});

test.for([
  ["log.jsonl", '{"t":0.5,"loss":2}\n'],
  ["model.safetensors", new Uint8Array([0, 0x80, 0, 0, 0, 0, 0, 0, 0x7b])],
])("another tool's %s is not recognised", ([name, content]) => {
  expect(formatOf(core.FORMATS, core.memorySource(name, content))).toBeUndefined();
});
