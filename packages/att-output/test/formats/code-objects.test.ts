import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { memorySource } from "@diag/io";
import { describeWith, programPath, scratchDir } from "@diag/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { identifyCodeObjects } from "../../src/formats/code/code-object-files.ts";
import { groupRawTraces } from "../../src/formats/raw/raw-folder.ts";
import { convertTrace, decodeTrace } from "../../src/index.ts";
import { codesOf, fixture, readJson, reportOf } from "../captures.ts";
import { buildCodeObject } from "../code-object.ts";
import { gfx12 } from "../raw-tokens.ts";

const TRACE = "1_2_shader_engine_0_1.att";

const indexOf = async (input, options) =>
  readJson((await decodeTrace(input, { ...options, out: scratchDir() })).codeIndex);

function usePath(path) {
  for (const [name, value] of Object.entries({ PATH: path, ROCM_HOME: "", ROCM_PATH: "" })) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

test("code objects get their ids from their names, and two with one id are refused", () => {
  const idsOf = (paths, base = 0) =>
    identifyCodeObjects(
      paths.map((path) => memorySource(path, "")),
      base,
    ).map(({ id, loadBase }) => [id, loadBase]);
  expect(idsOf(["a_code_object_id_7.out", "k.hsaco"], 4096)).toEqual([
    [7, 0],
    [0, 4096],
  ]);
  expect(idsOf(["a_code_object_id_7.out"], 4096)).toEqual([[0, 4096]]);
  expect(() => idsOf(["a.co", "b.co"])).toThrow(/b.co: has code object id 0, and so has a.co/);
});

test("a run does not use the code objects of another process", () => {
  const traces = ["11_5_shader_engine_0_1.att", "22_5_shader_engine_0_1.att"];
  const objects = ["11_gfx950_code_object_id_1.out", "22_gfx950_code_object_id_1.out", "extra.hsaco"];
  const groups = groupRawTraces(traces, [...traces, ...objects]);
  expect(groups.map(({ codeObjects }) => codeObjects)).toEqual([
    [objects[0], objects[2]],
    [objects[1], objects[2]],
  ]);
});

describeWith(["clang", "llvm-objdump"], "a code object with debug lines", () => {
  function build() {
    const dir = scratchDir();
    mkdirSync(join(dir, "src"));
    const source = join(dir, "src", "scale.cl");
    cpSync(fixture("scale.cl"), source);
    const object = buildCodeObject(join(dir, "1_gfx1200_code_object_id_3.out"), { source });
    writeFileSync(join(dir, TRACE), gfx12.trace([gfx12.start(), gfx12.valu, gfx12.end]));
    return { dir, source, object };
  }

  test("gives source lines with inlined chains, labels, branch offsets and marker tables", async () => {
    const { dir, source } = build();
    const { code, kernels, ...tables } = await indexOf(dir);
    const [{ address }] = kernels;
    expect(code[0]).toEqual(["; _scale", 0, 1, "scale", 3, address, 0, 0, 0, 0]);
    expect(code.find(([isa]) => isa.startsWith("global_load"))[3]).toMatch(`${source}:3 -> ${source}:8`);
    expect(code.map(([isa]) => isa).join("; ")).toContain("s_branch 1; s_nop 0; ; _label_done");
    expect(tables).toMatchObject({
      sqtt_funcmap: [
        [3, 0, "K", "scale", "scale.cl:6", address],
        [3, 1, "U", "work", "", 0],
        [3, 2, "P", "value", "scale.cl:8", 0],
      ],
      sqtt_funcmap_payloads: [[3, 2, 1]],
      sqtt_funcmap_layout: [[3, 12, 4]],
    });
  });

  test("has its source copied only from an allowed folder, or with compat", async () => {
    const { dir, source } = build();
    const copyWith = async (options) =>
      join((await convertTrace(dir, { ...options, out: scratchDir() })).runs[0].dir, "source_0_scale.cl");
    expect(existsSync(await copyWith({}))).toBe(false);
    expect(readFileSync(await copyWith({ sourceRoots: [join(dir, "src")] }))).toEqual(readFileSync(source));
    expect(existsSync(await copyWith({ compat: true }))).toBe(true);
  });

  test("is disassembled by a ROCm install's llvm-objdump, with innermost lines if it has no symbolizer", async () => {
    const { dir, source } = build();
    const rocm = scratchDir();
    mkdirSync(join(rocm, "llvm/bin"), { recursive: true });
    writeFileSync(join(rocm, "llvm/bin/llvm-objdump"), `#!/bin/sh\nexec '${programPath("llvm-objdump")}' "$@"\n`, {
      mode: 0o755,
    });
    usePath(scratchDir());
    vi.stubEnv("ROCM_PATH", rocm);
    const { codeIndex, warnings } = await decodeTrace(dir, { out: scratchDir() });
    expect(warnings).toContainEqual(expect.objectContaining({ code: "no_symbolizer" }));
    expect(readJson(codeIndex).code.find(([isa]) => isa.startsWith("global_load"))[3]).toBe(`${source}:3`);
    expect(codesOf(await reportOf(dir))).toContain("no_symbolizer");
  });

  test("still gives waves and kernel names when the disassembler is absent or too old, and says which is needed", async () => {
    const { dir } = build();
    const tools = scratchDir();
    const old =
      '#!/bin/sh\n[ "$1" = --version ] && echo "LLVM version 14.0.6" || { echo "unknown target" >&2; exit 1; }\n';
    writeFileSync(join(tools, "old"), old, { mode: 0o755 });
    usePath(tools);
    const absent = await reportOf(dir);
    expect(absent.warnings[0]).toEqual({
      code: "no_disassembler",
      message: expect.stringContaining("gfx1200 code needs llvm-objdump from LLVM 19"),
    });
    expect(absent).toMatchObject({ totals: { waves: 1, unmatched: 2 }, unmatchedCategories: { length: 2 } });
    symlinkSync(join(tools, "old"), join(tools, "llvm-objdump"));
    expect((await reportOf(dir)).warnings[0].message).toMatch(/LLVM 14\) is too old for gfx1200, which needs LLVM 19/);
    await expect(reportOf(dir, { objdump: join(tools, "none") })).rejects.toMatchObject({ code: "missing_program" });
  });

  test("has a missing load base explained, with the one that fits", async () => {
    const { dir } = build();
    const [{ address }] = (await indexOf(dir)).kernels;
    const loadBase = 0x7f_0012_3000;
    writeFileSync(
      join(dir, TRACE),
      gfx12.trace([gfx12.entry(loadBase + address), gfx12.start(), gfx12.op(1), gfx12.end]),
    );
    expect((await reportOf(dir)).warnings[0].message).toContain("--load-base; 0x7f00123000 would fit");
    expect((await reportOf(dir, { loadBase })).kernels).toEqual(["scale"]);
  });

  test("is named if it is a bare container, and the waves still come", async () => {
    const { dir, object } = build();
    // Such a container has the sections of an ELF file, but names no machine.
    writeFileSync(object, readFileSync(object).fill(0, 18, 20));
    const run = await reportOf(dir);
    expect(run.warnings[0]).toEqual({
      code: "bad_code_object",
      message: expect.stringMatching(/id_3.out.*--code-index/),
    });
    expect(run.totals).toEqual({ waves: 1, instructions: 2, unmatched: 2 });
  });
});
