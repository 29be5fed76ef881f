// AMD's library may not be redistributed, so these run against a small C stand-in with the same interface.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeWith, programPath, scratchDir } from "@diag/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { decodeTrace } from "../../src/index.ts";
import { codeOf, ENTRY, fixture, readRecords, reportOf } from "../captures.ts";

const LONG_TEXT = `v_fma_f32 v0, v1, v2, v3${" clamp".repeat(10)}`;

function captureOf(...traces) {
  const dir = scratchDir();
  for (const [se, bytes] of traces.entries()) writeFileSync(join(dir, `1_2_shader_engine_${se}_1.att`), bytes);
  writeFileSync(join(dir, "code.json"), JSON.stringify(codeOf([LONG_TEXT, "s_endpgm"])));
  return { dir, options: { codeIndex: join(dir, "code.json"), decoder: "amd" } };
}

function stubEnvironment(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

test("when the library is not found, the error lists where we looked", async () => {
  const [first, second] = [scratchDir(), scratchDir()];
  stubEnvironment({ LD_LIBRARY_PATH: first, ROCM_PATH: second });
  const { dir, options } = captureOf("trace");
  const message = expect.stringMatching(`${first}, ${second}/lib, .*/opt/rocm/lib`);
  await expect(reportOf(dir, options)).rejects.toMatchObject({ code: "missing_program", message });
});

test("a file that is no library is named", async () => {
  const { dir, options } = captureOf("trace");
  await expect(reportOf(dir, { ...options, decoderLibrary: options.codeIndex })).rejects.toMatchObject({
    code: "decoder_unloadable",
  });
});

describeWith(["cc"], "a stand-in for AMD's decoder", () => {
  function build(...flags) {
    const dir = scratchDir();
    const output = join(dir, "librocprof-trace-decoder.so.0.2");
    execFileSync(programPath("cc"), ["-shared", "-fPIC", ...flags, fixture("stand-in-decoder.c"), "-o", output]);
    return dir;
  }

  async function recordsFrom(library) {
    stubEnvironment({ ROCPROF_TRACE_DECODER_LIB: library });
    const { dir, options } = captureOf("trace");
    const records = readRecords((await decodeTrace(dir, { ...options, out: scratchDir() })).records);
    return Object.fromEntries(records.map(({ t, ...fields }) => [t, fields.rows ?? fields.value ?? fields]));
  }

  test("hands over every type of record", async () => {
    expect(await recordsFrom(build("-DMODERN"))).toMatchObject({
      gfxip: 10,
      rt_frequency: 1e8,
      wave: {
        ...{
          cu: 2,
          simd: 1,
          wave_id: 5,
          begin_time: 10,
          end_time: 500,
          dispatcher: 0x12,
          workgroup_id: 7,
          cluster_id: 3,
        },
        timeline: [
          [1, 90],
          [2, 400],
        ],
        instructions: [
          [100, 6, 3, LONG_TEXT.length, 1, ENTRY],
          [300, 11, 3, 8, 1, ENTRY + 4],
        ],
      },
      occupancy: [
        [10, 2, 1, 5, 1, 1, ENTRY, 1, 2, 0, 7, 3],
        [500, 2, 1, 5, 0, 1, ENTRY, 1, 2, 0, 7, 3],
      ],
      perf: [[20, 1, 2, 3, 4, 2, 1]],
      event: [[30, 7, 1, 2, 1, "18446744073709551615", 8]],
      shaderdata: [[40, "trace".length, 2, 1, 5, 1]],
      realtime: [[50, "9007199254740993"]],
      other_simd: [
        [60, 4, 2, 3],
        [70, 2, 2, 5],
      ],
      dispatch: [[5, 1, 2, 4, 9, 32, 16, 1024, 64, 2, 1, 77, 88, 1, ENTRY]],
      warning: { code: "data_lost" },
    });
  });

  test("before version 0.2, the fields that it lacks are not read", async () => {
    const { wave, occupancy, event } = await recordsFrom(build());
    expect([wave.dispatcher, occupancy[0].slice(7), event]).toEqual([undefined, [0, 0, 0, 0, 0], undefined]);
  });

  test("its crash or refusal costs one file, and is an error if there is no other", async () => {
    const decoderLibrary = build();
    const some = captureOf("C", "R", "trace");
    const { totals, warnings } = await reportOf(some.dir, { ...some.options, decoderLibrary });
    expect(totals.waves).toBe(1);
    expect(warnings[0].message).toMatch(/engine_0_1.att: AMD's decoder .* crashed \(SIGSEGV\)/);
    expect(warnings[1].message).toMatch(/engine_1_1.att: .* invalid shader data/);
    const only = captureOf("C");
    await expect(reportOf(only.dir, { ...only.options, decoderLibrary })).rejects.toMatchObject({
      code: "decoder_failed",
    });
  });
});
