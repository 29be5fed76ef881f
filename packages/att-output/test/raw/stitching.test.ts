import { expect, test } from "vitest";
import { toCodeDocument } from "../../src/formats/code/code-document.ts";
import { parseLossless } from "../../src/formats/json/scanner.ts";
import { Anomalies } from "../../src/formats/raw/anomalies.ts";
import { Markers } from "../../src/formats/raw/markers.ts";
import { Stitcher } from "../../src/formats/raw/stitcher.ts";
import { CodeIndex } from "../../src/model/code-index.ts";
import { Category, Wave } from "../../src/model/wave.ts";
import { codeOf, ENTRY } from "../captures.ts";
import { MARKER_WORDS, QUEUES } from "./scenario.ts";

const [V, S, LOAD, STORE, WAIT] = [
  "v_nop",
  "s_add_i32 s0, s0, 1",
  "global_load_b32 v1, v0, off",
  "global_store_b32 v0, v1, off",
  "s_waitcnt vmcnt(0)",
];
const EXAMPLE = [LOAD, "s_delay_alu", WAIT, V, "s_cbranch_scc1 -4", "s_endpgm"];
const [GFX9, RDNA] = [false, true];

/** The place in the listing of each token, or "-", and the warnings. */
function stitched(listing, tokens, isRdna) {
  const code = new CodeIndex(toCodeDocument(parseLossless(Buffer.from(JSON.stringify(codeOf(listing))), ""), ""));
  const [wave, anomalies] = [new Wave(), new Anomalies()];
  for (const [time, name] of tokens.split(" ").entries()) wave.addInstruction(time, Category[name], 0, 1);
  const traced = { wave, entry: { codeObjectId: 1, address: ENTRY }, matchLimit: Infinity, jumps: [] };
  new Stitcher(code).stitch(traced, { isRdna, omitsBarrierWaits: false }, anomalies);
  const places = Array.from(wave.row.subarray(0, wave.length), (row) => (row < 0 ? "-" : row - 1));
  return [...places, ...anomalies.toWarnings("").map((warning) => warning.code)].join(" ");
}

test.for([
  ["the worked example", EXAMPLE, "vmem immediate valu taken immediate valu notTaken message", RDNA, "0 2 3 4 2 3 4 5"],
  ["a branch stops a mismatch", EXAMPLE, "vmem immediate lds taken", RDNA, "0 2 - - code_mismatch"],
  ["the first token is not checked", [S, V], "valu valu", GFX9, "0 1"],
  ["a plain line is skipped", [V, S, STORE, V], "valu valu", GFX9, "0 3 code_mismatch"],
  ["a scratch load is skipped", [V, "scratch_load_b32 v0, off, off", V], "valu valu", GFX9, "0 2 code_mismatch"],
  ["a load is not", [V, LOAD, V], "valu valu", GFX9, "0 - code_mismatch"],
  ["nor is a wait", [V, WAIT, V], "valu valu", RDNA, "0 - code_mismatch"],
  ["a flat token fits a global load", [V, LOAD], "valu flat", GFX9, "0 1"],
  [
    "a load with no lanes spares one wait",
    [V, LOAD, WAIT, WAIT],
    "valu immediate salu salu",
    RDNA,
    "0 1 2 - code_mismatch",
  ],
  ["but no other line", [V, LOAD, S, V], "valu immediate valu", RDNA, "0 1 3 code_mismatch"],
  ["and not on gfx9", [V, LOAD], "valu immediate", GFX9, "0 - code_mismatch"],
  ["a scalar instruction has no lanes to lack", [V, S, WAIT], "valu immediate", RDNA, "0 2 code_mismatch"],
  ["8 skipped lines may be right", [V, ...Array(8).fill(S), V], "valu valu", GFX9, "0 9 code_mismatch"],
  ["9 for two tokens are chance", [V, ...Array(9).fill(S), V], "valu valu", GFX9, "- - code_mismatch"],
  ["a call ends the walk", [V, "s_swappc_b64 s[0:1], s[2:3]", V], "valu salu valu", GFX9, "0 1 - indirect_jump"],
  ["a scaled MFMA is reported", [V, "v_mfma_scale_f32_16x16x128_f8f6f4"], "valu valu", GFX9, "0 1 scaled_mfma"],
])("%s", ([, listing, tokens, isRdna, expected]) => {
  expect(stitched(listing, tokens, isRdna)).toBe(expected);
});

test("a code object holds the addresses from its base up to its size", () => {
  const [markers, [{ id, base }]] = [new Markers([]), QUEUES];
  for (const word of MARKER_WORDS) markers.write(0, word);
  const ids = [-1, 0, 2 ** 16 - 1, 2 ** 16].map((offset) => markers.resolve(base + offset).codeObjectId);
  expect(ids).toEqual([0, id, id, 0]);
});
