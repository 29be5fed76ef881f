import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { isDiagError } from "@diag/calls";
import { describeWith, scratchDir } from "@diag/testing";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseElf } from "../src/formats/code/elf.ts";
import { convertTrace, formatReport, renderReport, reportSchema, reportTrace } from "../src/index.ts";
import { codeOf, ENTRY, fixture } from "./captures.ts";
import { buildCodeObject } from "./code-object.ts";
import { gfx9, gfx12 } from "./raw-tokens.ts";

const numRuns = Number(process.env.DIAG_FUZZ_RUNS ?? 300);
const ALL_TYPES = fixture("all-record-types");

const insertion = fc.oneof(
  fc.uint8Array({ maxLength: 4 }),
  fc
    .constantFrom("-", "1", "9999999", "99999999999999999999", "null", "[", "]", ",", '"', "1e400", ".5")
    .map((text) => Buffer.from(text)),
);
const edits = fc.array(fc.record({ place: fc.noBias(fc.nat()), removed: fc.nat(3), insertion }), {
  minLength: 1,
  maxLength: 3,
});

function mutate(original, changes) {
  return changes.reduce((bytes, { place, removed, insertion: inserted }) => {
    const at = place % (bytes.length + 1);
    return Buffer.concat([bytes.subarray(0, at), inserted, bytes.subarray(at + removed)]);
  }, original);
}

/** Mutates one of `files` at a time. Only a DiagError may come out of reporting or converting `dir`. */
function fuzzFolder(dir, files, options = {}) {
  const out = scratchDir();
  const property = fc.asyncProperty(fc.constantFrom(...files), edits, fc.nat(3), async (file, changes, use) => {
    const original = readFileSync(join(dir, file));
    writeFileSync(join(dir, file), mutate(original, changes));
    try {
      if (use === 0) await convertTrace(dir, { ...options, out });
      else {
        const report = reportSchema.parse(await reportTrace(dir, { ...options, pictures: true }));
        expect(formatReport(report) + renderReport(report)).not.toBe("");
      }
    } catch (error) {
      if (!isDiagError(error)) throw error;
    } finally {
      writeFileSync(join(dir, file), original);
    }
  });
  return fc.assert(property, { numRuns });
}

function folderOf(files) {
  const dir = scratchDir();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(dir, name), content);
  return dir;
}

test("a record stream and its code index", () => {
  const dir = folderOf({
    "records.ndjson": gunzipSync(readFileSync(join(ALL_TYPES, "records.ndjson.gz"))),
    "code-index.json": JSON.stringify(JSON.parse(readFileSync(join(ALL_TYPES, "code-index.json"), "utf8"))),
  });
  return fuzzFolder(dir, readdirSync(dir));
});

test("a viewer directory", async () => {
  const [{ dir }] = (await convertTrace(ALL_TYPES, { out: scratchDir() })).runs;
  return fuzzFolder(dir, readdirSync(dir));
});

test("raw traces of each generation", () => {
  const body = [gfx12.valu, gfx12.op(33), gfx12.immediate, gfx12.pause, gfx12.op(3)];
  const rdna = [...gfx12.markers(1, 0, true), gfx12.entry(ENTRY), gfx12.start(), ...body, ...body, gfx12.end];
  const traces = {
    "a_shader_engine_0_1.att": gfx12.trace(rdna, { 59: 1 }),
    "a_shader_engine_1_1.att": gfx12.trace(rdna, { 7: 3 }),
    "a_shader_engine_2_1.att": gfx9.trace([
      gfx9.entry(ENTRY),
      gfx9.start(),
      gfx9.misc(1),
      ...[5, 2, 12, 5, 15].map(gfx9.op),
      gfx9.counters,
      gfx9.end,
    ]),
  };
  const listing = ["v_nop", "global_load_b32 v0, v0, off", "s_wait_loadcnt 0x0", "s_barrier_wait -1", "s_branch 65531"];
  const dir = folderOf({ ...traces, "index.json": JSON.stringify(codeOf(listing)) });
  return fuzzFolder(dir, Object.keys(traces), { codeIndex: join(dir, "index.json") });
});

describeWith(["clang"], "compiled files", () => {
  test("an ELF code object", () => {
    const original = readFileSync(buildCodeObject(join(scratchDir(), "k.out"), { target: "gfx950" }));
    const property = fc.property(edits, (changes) => {
      const inPlace = changes.map((change) => ({ ...change, removed: change.insertion.length }));
      try {
        parseElf(mutate(original, inPlace), "k.out");
      } catch (error) {
        expect(isDiagError(error), String(error)).toBe(true);
      }
    });
    return fc.assert(property, { numRuns: 10 * numRuns });
  });
});
