import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDiagError } from "@diag/calls";
import { memorySource } from "@diag/io";
import { scratchDir } from "@diag/testing";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { mergeStacks } from "../../src/analyse/stacks/stack-tree.ts";
import { readHostsFile } from "../../src/formats/hosts-file.ts";
import { parseStacks } from "../../src/formats/stack-text.ts";
import {
  analysisSchema,
  analyzeDumps,
  formatAnalysis,
  listEntries,
  loadDumps,
  renderAnalysis,
  tabulateDumps,
} from "../../src/index.ts";
import { fixture, makeJob, range } from "../support/dumps.ts";
import { toJson, toPickle } from "../support/encode-dump.ts";
import { fuzz, mutated } from "../support/mutate.ts";
import { PY_SPY_TEXT, tracebackText } from "../support/stack-texts.ts";

const pipeline = makeJob(
  range(2).map((rank) =>
    range(6).flatMap((step) => [{ op: rank ? "recv 1<-0" : "send 0->1", p2p_seq_id: step + 1 }, { done: step < 5 }]),
  ),
);
const real = (extension: string) =>
  range(4).map((rank) => readFileSync(fixture(`pytorch-2.14/tp_dp_hang/trace_rank_${rank}${extension}`)));

test.each([
  ["Gloo pickle", real("")],
  ["Gloo JSON", real(".json")],
  ["NCCL pickle", pipeline.map(({ data }) => toPickle(data))],
  ["NCCL JSON", pipeline.map(({ data }) => toJson(data))],
])("a damaged %s dump never ends the analysis", (_, [first, ...rest]) =>
  fuzz(mutated(first), async (bytes) => {
    const dumps = await loadDumps([bytes, ...rest].map((data, rank) => ({ rank, data })));
    const analysis = analysisSchema.parse(await analyzeDumps(dumps));
    expect(formatAnalysis(analysis) + renderAnalysis(analysis)).toContain("ank");
    await Promise.all([tabulateDumps(dumps), listEntries(dumps)]);
  }),
);

test("a damaged hosts file gives hosts or a DiagError", () => {
  const samples = ["0-3 a\n4,5 b\n", "a slots=4\nb:2\n", '{"a":[0,1],"b":[2]}'].map((text) =>
    mutated(Buffer.from(text)),
  );
  return fuzz(fc.oneof(...samples), async (bytes) => {
    await Promise.try(() => readHostsFile(memorySource("hosts", bytes), 6)).catch((error) =>
      expect(isDiagError(error)).toBe(true),
    );
  });
});

test("a damaged bundle manifest gives a verdict or a DiagError", () => {
  const folder = scratchDir();
  cpSync(fixture("bundle-v1"), folder, { recursive: true });
  return fuzz(mutated(readFileSync(join(folder, "bundle.json"))), async (bytes) => {
    writeFileSync(join(folder, "bundle.json"), bytes);
    await analyzeDumps(folder).catch((error) => expect(isDiagError(error)).toBe(true));
  });
});

test("damaged stack texts still merge", () =>
  fuzz(fc.oneof(mutated(Buffer.from(PY_SPY_TEXT)), mutated(Buffer.from(tracebackText("recv")))), async (bytes) => {
    const { main = [], others } = parseStacks(String(bytes));
    const threads = [main, ...others].map((frames, rank) => ({ rank, frames }));
    expect(mergeStacks(threads).flatMap(({ ranks }) => ranks)).toHaveLength(threads.length);
  }));
