import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { scratchDir } from "@diag/testing";
import * as fc from "fast-check";
import { decodeTrace, reportTrace } from "../src/index.ts";
import { classify } from "../src/model/isa.ts";

export const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
export const demo = (name = "") => fileURLToPath(new URL(`../../cli/assets/demo/att/${name}`, import.meta.url));
export const codesOf = ({ warnings }) => warnings.map(({ code }) => code);
export const readJson = (path) =>
  JSON.parse(path.endsWith(".gz") ? gunzipSync(readFileSync(path)) : readFileSync(path));
export const readRecords = (path) =>
  gunzipSync(readFileSync(path))
    .toString()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
export const contentsOf = (dir) =>
  Object.fromEntries(readdirSync(dir).map((name) => [name, readFileSync(join(dir, name), "utf8")]));

export const ENTRY = 0x1000;

/** A code index with a kernel of these instructions, 4 bytes apart. An entry is `isa` or `[isa, source]`. */
export function codeOf(listing, { id = 1, entry = ENTRY, name = "kernel" } = {}) {
  const rows = listing.map((item, at) => {
    const [isa, source = `k.hip:${at + 1}`] = [item].flat();
    return [isa, 0, at + 1, source, id, entry + 4 * at, 0, 0, 0, 0];
  });
  return {
    code: [[`; ${name}`, 0, 0, "", id, entry, 0, 0, 0, 0], ...rows],
    kernels: [{ address: entry, codeobj: id, name }],
  };
}

const CATEGORIES = { matrix: 6, valu: 6, salu: 2, smem: 1, vmem: 3, flat: 4, lds: 5, branch: 8, end: 11 };

/** A wave that runs rows of `code` back to back. A step is a line, or `{ line, stall, cycles, idle, taken }`. */
export function waveOf(code, steps, { begin = 100, ...place } = {}) {
  let time = begin;
  const timeline = [];
  const instructions = steps.map((step) => {
    const { line, stall = 0, cycles = 4, idle = 0, taken } = typeof step === "number" ? { line: step } : step;
    const [isa, , , , id, address] = code.code[line] ?? ["v_nop", 0, 0, "", 0, 0];
    timeline.push([4, idle + stall], [2, cycles]);
    time += idle + stall + cycles;
    return [time - stall - cycles, taken ? 7 : (CATEGORIES[classify(isa)] ?? 9), stall, stall + cycles, id, address];
  });
  return {
    t: "wave",
    cu: 0,
    simd: 0,
    wave_id: 0,
    contexts: 0,
    begin_time: begin,
    end_time: time,
    timeline,
    instructions,
    ...place,
  };
}

/** A wave through every instruction, with stalls by line. */
export const straightWave = (code, stalls = {}, place = {}) =>
  waveOf(
    code,
    code.code.slice(1).map(([, , line]) => ({ line, stall: stalls[line] })),
    place,
  );

/** The occupancy record of these waves. */
export function launchesOf(waves) {
  const rows = waves.flatMap(({ begin_time, end_time, cu, simd, wave_id }) =>
    [end_time, begin_time].map((time, start) => [time, cu, simd, wave_id, start, 1, ENTRY, 0, 0, 0, 0, 0]),
  );
  return { t: "occupancy", rows: rows.sort((a, b) => a[0] - b[0] || a[4] - b[4]) };
}

/** A folder with a record stream and its index. */
export function streamOf(code, records, { gfxip = 9, dir = scratchDir() } = {}) {
  mkdirSync(dir, { recursive: true });
  const all = [{ t: "se", se: 0 }, { t: "gfxip", value: gfxip }, ...records];
  writeFileSync(join(dir, "records.ndjson"), all.map((record) => `${JSON.stringify(record)}\n`).join(""));
  writeFileSync(join(dir, "code-index.json"), JSON.stringify(code));
  return dir;
}

export const reportOf = async (input, options) => (await reportTrace(input, options)).runs[0];

/** The records of an input, by engine, with the batches of each type joined and without what AMD's 0.1.6 lacks. */
export async function decodedRecords(input, options = {}) {
  return joinBatches(readRecords((await decodeTrace(input, { ...options, out: scratchDir() })).records));
}

export function joinBatches(records) {
  const engines = {};
  let engine = {};
  for (const { t, se, value, rows, dispatcher: _dispatcher, workgroup_id: _workgroup, ...wave } of records) {
    if (t === "se") engine = engines[se] ??= {};
    else if (rows?.length > 0 || t === "wave") engine[t] = (engine[t] ?? []).concat(rows ?? [wave]);
    else if (value !== undefined) engine[t] = value;
  }
  return engines;
}

export const MIXED_CODE = codeOf([
  ["s_load_dword s0, s[0:1], 0x0", "a.h:1 -> k.hip:3"],
  ["global_load_dword v1, v0, s[0:1]", "k.hip:3"],
  ["ds_read_b32 v2, v0", "a.h:1 -> k.hip:4"],
  "flat_load_dword v3, v[0:1]",
  "s_waitcnt vmcnt(1)",
  "s_waitcnt vmcnt(0) lgkmcnt(0)",
  "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]",
  "v_add_f32_e32 v1, v1, v2",
  "s_add_i32 s0, s0, 1",
  "s_barrier",
  "s_cbranch_scc1 65526",
  "s_endpgm",
]);

/** Waves of MIXED_CODE in slots of their own. Line 13 is unmatched. Some times cross the pages that analyses use. */
export const arbitraryWaves = fc
  .array(
    fc.record({
      simd: fc.nat(1),
      begin: fc.oneof(fc.nat(200), fc.integer({ min: 65_400, max: 65_600 })),
      steps: fc.array(
        fc.record({
          line: fc.integer({ min: 1, max: 13 }),
          stall: fc.nat(90),
          cycles: fc.integer({ min: 1, max: 70 }),
          idle: fc.nat(9),
        }),
        { minLength: 1, maxLength: 25 },
      ),
    }),
    { minLength: 1, maxLength: 5 },
  )
  .map((waves) => waves.map(({ steps, ...place }, slot) => waveOf(MIXED_CODE, steps, { ...place, wave_id: slot })));
