import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { describeWith, scratchDir } from "@diag/testing";
import { describe, expect, test } from "vitest";
import { checkTrace, convertTrace, listRuns, reportTrace } from "../../src/index.ts";
import { codeOf, codesOf, decodedRecords, demo, ENTRY, readJson, reportOf } from "../captures.ts";
import { buildCodeObject } from "../code-object.ts";
import { gfx9, gfx12 } from "../raw-tokens.ts";
import { casePath } from "../shared-cases.ts";

const ADD = "v_add_f32_e32 v0, v0, v0";

function put(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

const indexOf = (listing, id = 0) => put(join(scratchDir(), "code.json"), JSON.stringify(codeOf(listing, { id })));

describe("a gfx9 barrier", () => {
  const [add, message] = [gfx9.op(5), gfx9.op(15)];
  const barrier = (ticks) => [message, gfx9.pause(ticks), gfx9.immediate];
  const rowsOf = async (listing, tokens) => {
    const trace = put(join(scratchDir(), "a.att"), gfx9.trace([gfx9.entry(ENTRY), gfx9.start(), ...tokens]));
    const [wave] = (await decodedRecords(trace, { codeIndex: indexOf(listing) }))[0].wave;
    return wave.instructions.map(([, category, stall, , , address]) => [
      listing[(address - ENTRY) / 4],
      category,
      stall,
    ]);
  };

  test("is one wait from its message to its release, next to other waits too", async () => {
    const listing = [ADD, "s_barrier", "s_barrier", "s_nop 0", ADD, "s_endpgm"];
    expect(
      await rowsOf(listing, [add, ...barrier(100), ...barrier(5), gfx9.immediate, add, message, gfx9.end]),
    ).toEqual([
      [ADD, 6, 0],
      ["s_barrier", 9, 412],
      ["s_barrier", 9, 32],
      ["s_nop 0", 9, 4],
      [ADD, 6, 0],
      ["s_endpgm", 11, 0],
    ]);
  });

  test("is not confused with another message before a wait", async () => {
    const listing = [ADD, "s_sendmsg sendmsg(MSG_INTERRUPT)", "s_nop 0", "s_endpgm"];
    const rows = await rowsOf(listing, [add, ...barrier(1), message, gfx9.end]);
    expect(rows.map(([isa]) => isa)).toEqual(listing);
  });

  test("may be the last thing in a cut trace", async () => {
    expect((await rowsOf([ADD, "s_barrier", "s_endpgm"], [add, message])).at(-1)).toEqual(["s_barrier", 9, 0]);
  });
});

test("markers count in the files that lack the magic word", async () => {
  const dir = scratchDir();
  const [magic, ...markers] = gfx12.markers(7, 0x50000, false);
  const wave = [gfx12.entry(0x50000 + ENTRY), gfx12.start(), gfx12.valu, gfx12.end];
  put(join(dir, "1_2_shader_engine_0_1.att"), gfx12.trace([...markers, ...wave]));
  put(join(dir, "1_2_shader_engine_3_1.att"), gfx12.trace([magic, ...markers, ...wave]));
  expect(await reportOf(dir, { codeIndex: indexOf([ADD, "s_endpgm"], 7) })).toMatchObject({
    kernels: ["kernel"],
    totals: { waves: 2, instructions: 4, unmatched: 0 },
  });
});

test("a directory of spring 2025 reads as today's does, and converts to one that the viewer opens", async () => {
  const [{ dir }] = (await convertTrace(demo("synthetic-before"), { out: scratchDir() })).runs;
  const edit = (name, change) => put(join(dir, name), JSON.stringify(change(readJson(join(dir, name)))));
  const editLaunches = (change) =>
    edit("occupancy.json", (file) => ({ ...file, 0: file[0].map(change), 1: file[1].map(change) }));
  editLaunches((row) => row.with(0, 2 ** 20 + 8 * Math.floor(row[0] / 8)));
  const today = await reportOf(dir);
  editLaunches(
    ([time, cu, simd, slot, start, id]) =>
      time * 2 ** 20 + (cu << 19) + (start << 18) + (slot << 14) + (simd << 12) + id,
  );
  edit("code.json", ({ code }) => ({ code: code.map((row) => row.slice(0, 8)) }));
  expect(await reportOf(dir)).toEqual(today);
  expect(today.totals).toEqual({ waves: 16, instructions: 4816, unmatched: 0 });
  expect((await checkTrace(dir)).runs[0].problems).toEqual([
    { code: "viewer_rule", message: expect.stringContaining("diag att convert") },
  ]);
  const out = scratchDir();
  await convertTrace(dir, { out });
  expect((await checkTrace(out)).ok).toBe(true);
});

describe("a dispatch that rocprofv3 saved raw and decoded", () => {
  /** Writes a raw trace, and if `home` is given its directory there. `delay` tells one trace from another. */
  async function save(root, rawPath, home, delay = 1) {
    const pauses = Array(delay).fill(gfx12.pause);
    const raw = put(
      join(root, rawPath),
      gfx12.trace([...pauses, gfx12.entry(ENTRY), gfx12.start(), gfx12.valu, gfx12.end]),
    );
    if (home === undefined) return raw;
    const [, agent, dispatch] = /(\d+)_shader_engine_\d+_(\d+)/.exec(rawPath);
    const viewer = join(root, home, `ui_output_agent_${agent}_dispatch_${dispatch}`);
    const { runs } = await convertTrace(raw, { codeIndex: indexOf([ADD, "s_endpgm"]), out: scratchDir() });
    mkdirSync(dirname(viewer), { recursive: true });
    renameSync(runs[0].dir, viewer);
    return viewer;
  }
  const namesIn = async (root, options) =>
    (await listRuns(root, options)).runs.map(({ name }) => basename(name)).sort();
  const DIRECTORY = "ui_output_agent_5_dispatch_3";

  test.for([
    ["by default", [["host/70_5_shader_engine_0_3.att", "."]], [DIRECTORY]],
    ["with -o", [["run_5_shader_engine_0_3.att", "."]], [DIRECTORY]],
    ["sorted into folders", [["raw/70_5_shader_engine_0_3.att", "viewer"]], [DIRECTORY]],
    [
      "on two GPUs, of which one was decoded",
      [["host/70_5_shader_engine_0_3.att", "."], ["host/70_6_shader_engine_0_3.att"]],
      ["70_6_dispatch_3", DIRECTORY],
    ],
    [
      "in two processes, of which the second was decoded",
      [["host/70_5_shader_engine_0_3.att"], ["host/71_5_shader_engine_0_3.att", ".", 9]],
      ["70_5_dispatch_3", DIRECTORY],
    ],
    [
      "in two passes",
      [
        ["a/host/70_5_shader_engine_0_3.att", "a"],
        ["b/c/d/e/host/70_5_shader_engine_0_3.att", "b/c/d/e"],
      ],
      [DIRECTORY, DIRECTORY],
    ],
    [
      "apart from another capture with its numbers",
      [
        ["a/70_5_shader_engine_0_3.att", "a"],
        ["b/71_5_shader_engine_0_3.att", undefined, 9],
      ],
      ["71_5_dispatch_3", DIRECTORY],
    ],
  ])("is one run %s", async ([, files, names]) => {
    const root = scratchDir();
    for (const file of files) await save(root, ...file);
    symlinkSync(root, join(root, "again"));
    expect(await namesIn(root)).toEqual(names);
  });

  test("is read from the directory, unless a name or an option asks for the raw traces", async () => {
    const root = scratchDir();
    await save(root, "run_5_shader_engine_0_3.att", ".");
    expect((await reportOf(root)).totals).toEqual({ waves: 1, instructions: 2, unmatched: 0 });
    expect(await namesIn(root, { run: "run_5_dispatch_3" })).toEqual(["run_5_dispatch_3"]);
    expect(await namesIn(root, { decoder: "builtin" })).toEqual(["run_5_dispatch_3"]);
  });

  test("fails the check if its raw traces are damaged", async () => {
    const root = scratchDir();
    await save(root, "run_5_shader_engine_0_3.att", ".");
    expect((await checkTrace(root)).ok).toBe(true);
    truncateSync(join(root, "run_5_shader_engine_0_3.att"));
    expect((await checkTrace(root)).runs).toMatchObject([{ status: "invalid", problems: [{ code: "damaged_file" }] }]);
  });

  describeWith(["clang", "llvm-objdump"], "with a flawed directory", () => {
    test.for([
      ["se0_sm0_sl0_wv0.json", rmSync],
      ["code.json", (path) => truncateSync(path, 20)],
      ["filenames.json", rmSync],
    ])("is read raw, and names %s", async ([file, damage]) => {
      const root = scratchDir();
      const raw = "run_5_shader_engine_0_3.att";
      damage(join(await save(root, raw, "."), file));
      buildCodeObject(join(root, "run_gfx1200_code_object_id_2.out"));
      const [{ dir }] = (await convertTrace(join(root, raw), { out: scratchDir() })).runs;
      const [{ address }] = readJson(join(dir, "code.json")).kernels;
      put(
        join(root, raw),
        gfx12.trace([
          ...gfx12.markers(2, 0x50000),
          gfx12.entry(0x50000 + address),
          gfx12.start(),
          gfx12.op(1),
          gfx12.end,
        ]),
      );
      const { runs } = await reportTrace(root);
      expect(runs).toMatchObject([{ name: "run_5_dispatch_3", kernels: ["scale"] }]);
      expect(runs[0].warnings[0]).toEqual({ code: "directory_unused", message: expect.stringContaining(file) });
      const converted = await convertTrace(root, { out: scratchDir() });
      expect(codesOf(await reportOf(converted.runs[0].dir))).not.toContain("directory_unused");
    });
  });
});

describeWith(["shared"], "a real folder of rocprofv3", () => {
  test("has one run a dispatch, and its raw traces give rocprofv3's hits and stalls", async () => {
    const dir = scratchDir();
    execFileSync("tar", ["-xzf", casePath("captures", "gfx950-barriers.tar.gz"), "-C", dir, "--strip-components=1"]);
    expect((await listRuns(dir)).runs.map(({ dispatch }) => dispatch)).toEqual([1, 6]);
    for (const dispatch of [1, 6]) {
      const codeIndex = join(dir, `ui_output_agent_26423_dispatch_${dispatch}`, "code.json");
      const run = await reportOf(join(dir, "node01"), { dispatch, codeIndex });
      const ours = run.instructions.map(({ line, hits, stall }) => [line, hits, stall]).sort(([a], [b]) => a - b);
      const theirs = JSON.parse(readFileSync(codeIndex)).code.filter((row) => row[6] > 0);
      expect([run.totals.unmatched, ours]).toEqual([0, theirs.map((row) => [row[2], row[6], row[8]])]);
    }
  });
});
