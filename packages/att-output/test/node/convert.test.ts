import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeWith, scratchDir } from "@diag/testing";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkTrace, conversionSchema, convertTrace, writeViewerFiles } from "../../src/index.ts";
import {
  arbitraryWaves,
  codeOf,
  codesOf,
  contentsOf,
  decodedRecords,
  demo,
  fixture,
  joinBatches,
  MIXED_CODE,
  readJson,
  readRecords,
  reportOf,
  straightWave,
  streamOf,
} from "../captures.ts";
import { unpackViewerDir } from "../shared-cases.ts";

const ALL_TYPES = fixture("all-record-types");
const convert = async (input, options) =>
  conversionSchema.parse(await convertTrace(input, { out: scratchDir(), ...options })).runs[0];

test("compat gives the bytes of AMD's writer for every type of record", async () => {
  const out = scratchDir();
  await convertTrace(ALL_TYPES, { out, compat: true });
  for (const line of readFileSync(join(ALL_TYPES, "golden.sha256"), "utf8").trim().split("\n")) {
    const [sum, file] = line.split("  ");
    expect(
      createHash("sha256")
        .update(readFileSync(join(out, file)))
        .digest("hex"),
      file,
    ).toBe(sum);
  }
});

describe("the default output", () => {
  test("has none of the faults of AMD's writer", async () => {
    const { dir, csv } = await convert(ALL_TYPES);
    const json = (file) => readJson(join(dir, file));
    expect(json("se10_sm2_sl11_wv1.json")).toMatchObject({ num_stitched: 3, num_insts: 4 });
    expect(json("se10_perfcounter.json").data).toHaveLength(3);
    expect(json("filenames.json").other_simd_filenames[10]).toEqual([["other_simd_se10_0.json", 150, 9201]]);
    const lines = json("code.json").code.map((row) => row[2]);
    expect(new Set(lines).size).toBe(lines.length);
    expect(readFileSync(csv, "utf8")).not.toContain("None");
    expect(codesOf(json("warnings.json"))).toEqual(["data_lost", "stitch_incomplete", "truncated", "unmatched"]);
    expect(codesOf(await reportOf(dir))).toContain("data_lost");
    expect(readFileSync(join(dir, "realtime.json"), "utf8")).toContain('"SE10":[[0,9007199254740993],');
  });

  test("ranges cover unsorted and long records", async () => {
    const otherSimd = {
      t: "other_simd",
      rows: [
        [50, 900, 0, 3],
        [60, 2, 0, 3],
      ],
    };
    const shaderdata = {
      t: "shaderdata",
      rows: [
        [90, 1, 0, 0, 0, 0],
        [20, 1, 0, 0, 0, 0],
      ],
    };
    const { dir } = await convert(streamOf(MIXED_CODE, [otherSimd, shaderdata]));
    expect(readJson(join(dir, "other_simd_se0_0.json"))).toMatchObject({ begin_time: 50, end_time: 950 });
    expect(readJson(join(dir, "shaderdata_0_0.json"))).toMatchObject({ begin_time: 20, end_time: 90 });
  });

  test("takes a wave's dispatcher and workgroup from its occupancy record", async () => {
    const occupancy = { t: "occupancy", rows: [[100, 0, 0, 0, 1, 1, 0x1000, 1, 2, 0, 77, 5]] };
    const { dir } = await convert(streamOf(MIXED_CODE, [straightWave(MIXED_CODE), occupancy]));
    expect(readJson(join(dir, "se0_sm0_sl0_wv0.json")).wave).toMatchObject({
      dispatcher: 0x12,
      workgroup_id: 77,
      cluster_id: 5,
    });
  });

  test("keeps formulas out of the CSV", async () => {
    const code = codeOf([["=cmd|' /C calc'!A0", "@SUM(1,2):1"]]);
    const { csv } = await convert(streamOf(code, []));
    expect(readFileSync(csv, "utf8")).toContain(`1,4096,'=cmd|' /C calc'!A0,0,0,0,0,"'@SUM(1,2):1"`);
  });

  test("copies sources only from allowed folders, follows no link out of them, and carries them over", async () => {
    const [allowed, other] = [scratchDir(), scratchDir()];
    writeFileSync(join(allowed, "k.hip"), "kernel");
    writeFileSync(join(other, "private.txt"), "private");
    symlinkSync(join(other, "private.txt"), join(allowed, "link.h"));
    const sources = [
      "/built/elsewhere/k.hip:1",
      `${other}/private.txt:1`,
      `${allowed}/link.h:1`,
      `${allowed}/../${other.split("/").at(-1)}/private.txt:1`,
    ];
    const run = await convert(streamOf(codeOf(sources.map((source) => ["v_nop", source])), []), {
      sourceRoots: [allowed],
    });
    expect(run.warnings.at(-1)).toMatchObject({
      code: "missing_sources",
      message: expect.stringContaining("3 source files"),
    });
    for (const { dir } of [run, await convert(run.dir)]) {
      expect(readdirSync(dir).filter((name) => name.startsWith("source_"))).toEqual(["source_0_k.hip"]);
      expect(readJson(join(dir, "snapshots.json"))).toEqual({
        "/": { built: { elsewhere: { "k.hip": "source_0_k.hip" } } },
      });
    }
  });
});

describe("where the output goes", () => {
  test("formats, base name and flat", async () => {
    const out = scratchDir();
    await convertTrace(ALL_TYPES, { out, formats: " CSV, ", baseName: "mine", compat: true });
    expect(readdirSync(out, { recursive: true }).sort()).toEqual([
      "stats_ui_output_mine1.csv",
      "ui_output_mine1",
      "ui_output_mine1/code.json",
    ]);
    const flat = await convert(ALL_TYPES, { out: join(out, "here"), flat: true });
    expect([flat.dir, flat.csv]).toEqual([join(out, "here"), join(out, "stats_here.csv")]);
    for (const formats of ["", "json,xml"])
      await expect(convert(ALL_TYPES, { formats })).rejects.toMatchObject({ code: "invalid_option" });
  });

  test.for([false, true])("a second run leaves no stale file, and keeps the user's own (%s)", async (hasOwn) => {
    const out = scratchDir();
    const { dir, csv } = await convert(ALL_TYPES, { out });
    if (hasOwn) writeFileSync(join(dir, "notes.txt"), "mine");
    await convert(demo("synthetic-after"), { out, formats: "json" });
    const fresh = contentsOf((await convert(demo("synthetic-after"))).dir);
    expect(contentsOf(dir)).toEqual(hasOwn ? { ...fresh, "notes.txt": "mine" } : fresh);
    expect(existsSync(csv)).toBe(false);
  });

  test.for([false, true])("an interrupted conversion leaves earlier output whole (flat: %s)", async (flat) => {
    const out = join(scratchDir(), "out");
    mkdirSync(out);
    const { dir } = await convert(ALL_TYPES, { out, flat });
    const [names, before] = [readdirSync(out), contentsOf(dir)];
    const controller = new AbortController();
    let steps = 0;
    const onProgress = () => ++steps === 6 && controller.abort();
    await expect(
      convert(demo("synthetic-after"), { out, flat, onProgress, signal: controller.signal }),
    ).rejects.toMatchObject({ name: "AbortError" });
    expect([readdirSync(out), contentsOf(dir)]).toEqual([names, before]);
  });

  test("a directory or a CSV that another program wrote is not replaced", async () => {
    for (const [name, text] of [
      ["ui_output_att1/code.json", '{"code":[]}'],
      ["stats_ui_output_att1.csv", '"CodeObj","Vaddr"\n'],
    ]) {
      const out = scratchDir();
      mkdirSync(join(out, "ui_output_att1"));
      writeFileSync(join(out, name), text);
      await expect(convert(ALL_TYPES, { out })).rejects.toMatchObject({ code: "output_exists" });
      expect(readFileSync(join(out, name), "utf8")).toBe(text);
    }
  });

  test("with compat, a second run replaces the first", async () => {
    const out = scratchDir();
    await convert(ALL_TYPES, { out, compat: true });
    const [second, fresh] = [{ out }, {}].map((options) =>
      convert(demo("synthetic-after"), { ...options, compat: true }),
    );
    expect(contentsOf((await second).dir)).toEqual(contentsOf((await fresh).dir));
  });

  test("the input is never the output", async () => {
    const out = scratchDir();
    await expect(convert((await convert(ALL_TYPES, { out })).dir, { out })).rejects.toMatchObject({
      code: "output_exists",
    });
  });
});

describe("the streaming writer", () => {
  const write = (records, options) =>
    writeViewerFiles(records, { dir: join(scratchDir(), "run"), codeIndex: MIXED_CODE, ...options });
  const row = (...columns) => fc.array(fc.tuple(...columns), { maxLength: 6 });
  const [time, small] = [fc.nat(2 ** 31 - 1).map((value) => value * 1001), fc.nat(3)];
  const wide = fc.bigInt(2n ** 53n, 2n ** 64n - 1n).map(String);
  const tables = fc.record({
    occupancy: row(
      time,
      small,
      small,
      small,
      fc.nat(1),
      fc.constant(1),
      fc.constant(0x1000),
      ...Array(5).fill(fc.constant(0)),
    ),
    perf: row(time, small, small, small, small, small, small),
    shaderdata: row(time, wide, small, small, small, small),
    realtime: row(time, wide),
    other_simd: row(time, small, fc.constant(1), small),
  });
  const recordsOf = (waves, rows) => [
    { t: "se", se: 3 },
    { t: "gfxip", value: 11 },
    ...waves,
    ...Object.entries(rows).map(([t, of]) => ({ t, rows: of })),
  ];

  test("what is written reads back the same, and its totals are conserved", () =>
    fc.assert(
      fc.asyncProperty(arbitraryWaves, tables, fc.boolean(), async (waves, rows, compat) => {
        const records = recordsOf(
          waves.toSorted((a, b) => a.simd - b.simd),
          rows,
        );
        const { dir, totals } = await write(records, { compat });
        const { gfxip: _, ...expected } = joinBatches(records)[3];
        expect((await decodedRecords(dir))[3]).toEqual(expected);
        const matched = waves.flatMap((wave) => wave.instructions).filter((instruction) => instruction[4] !== 0);
        const sumOf = (list, column) => list.reduce((sum, item) => sum + item[column], 0);
        const { code } = readJson(join(dir, "code.json"));
        expect([6, 7, 8].map((column) => sumOf(code, column))).toEqual([
          matched.length,
          sumOf(matched, 3),
          sumOf(matched, 2),
        ]);
        expect(totals.instructions - totals.unmatched).toBe(matched.length);
      }),
      { numRuns: 30 },
    ));

  test("the result does not depend on how records are batched", () =>
    fc.assert(
      fc.asyncProperty(arbitraryWaves, tables, fc.boolean(), async (waves, rows, compat) => {
        const records = recordsOf(waves, rows);
        // To AMD's writer a new block means new files, so only ours is also split into blocks.
        const block = compat ? [] : [{ t: "se", se: 3 }];
        const split = records.flatMap(
          (record) => record.rows?.flatMap((one) => [...block, { t: record.t, rows: [one] }]) ?? [record],
        );
        expect(contentsOf((await write(split, { compat })).dir)).toEqual(
          contentsOf((await write(records, { compat })).dir),
        );
      }),
      { numRuns: 20 },
    ));

  test("takes an async source and bigints, and names a bad record", async () => {
    async function* source() {
      for (const record of readRecords(join(ALL_TYPES, "records.ndjson.gz"))) {
        yield JSON.parse(JSON.stringify(record), (_, value) =>
          /^\d+$/.test(value) && typeof value === "string" ? BigInt(value) : value,
        );
      }
    }
    const { dir } = await write(source(), { codeIndex: join(ALL_TYPES, "code-index.json") });
    expect(contentsOf(dir)).toEqual(contentsOf((await convert(ALL_TYPES)).dir));
    await expect(
      write([
        { t: "se", se: 0 },
        { t: "realtime", rows: [[1]] },
      ]),
    ).rejects.toThrow(/record 2: .* has 1 values, and needs 2/);
  });

  test("events and dispatches survive a second conversion", async () => {
    const first = await convert(ALL_TYPES);
    expect(
      readJson(join((await convert(first.dir)).dir, "occupancy.json")).events[10].map(
        ({ kernel_id: _, ...rest }) => rest,
      ),
    ).toEqual(readJson(join(first.dir, "occupancy.json")).events[10].map(({ kernel_id: _, ...rest }) => rest));
  });
});

describeWith(["shared"], "converting real viewer directories", () => {
  test("rocprofv3's keeps its kernel names and counters, and is valid", async () => {
    const input = unpackViewerDir("rocprofv3", "rmsnorm");
    const { dir } = await convert(input);
    for (const [file, key] of [
      ["code.json", "code"],
      ["occupancy.json", "dispatches"],
      ["snapshots.json", "/"],
    ]) {
      expect(readJson(join(dir, file))[key]).toEqual(readJson(join(input, file))[key]);
    }
    expect((await checkTrace(dir)).ok).toBe(true);
  });

  test("PC samples are kept", async () => {
    const input = unpackViewerDir("pc-sampling");
    expect((await reportOf((await convert(input)).dir)).instructions).toEqual((await reportOf(input)).instructions);
  });
});
