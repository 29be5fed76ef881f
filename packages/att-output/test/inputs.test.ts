import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { describeWith, filesBelow, scratchDir } from "@diag/testing";
import { describe, expect, test } from "vitest";
import {
  checkTrace,
  convertTrace,
  decodeTrace,
  diffTraces,
  formatCheck,
  formatReport,
  listRuns,
  reportTrace,
} from "../src/index.ts";
import { codeOf, codesOf, demo, ENTRY, readJson, reportOf } from "./captures.ts";
import { buildCodeObject } from "./code-object.ts";
import { gfx12 } from "./raw-tokens.ts";

const TRACE = gfx12.trace([gfx12.entry(ENTRY), gfx12.start(), gfx12.valu, gfx12.end]);

function folderOf(files) {
  const dir = scratchDir();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), content);
  }
  return dir;
}

const indexed = () => ({
  codeIndex: join(folderOf({ "code.json": JSON.stringify(codeOf(["v_nop", "s_endpgm"], { id: 0 })) }), "code.json"),
});

/** As rocprofv3 leaves it. diag wrote the directories, so only their being input protects them. */
async function rocprofFolder(...dispatches) {
  const root = folderOf(Object.fromEntries(dispatches.map((n) => [`host/7_5_shader_engine_0_${n}.att`, TRACE])));
  const { runs } = await convertTrace(root, { ...indexed(), out: scratchDir(), baseName: "agent_5_dispatch_" });
  for (const { dir } of runs) renameSync(dir, join(root, basename(dir)));
  return root;
}

describe("convert replaces no input", () => {
  test.for([
    ["a run's twin", { dispatch: 3, decoder: "builtin" }],
    ["the twin of a run that is chosen by name", { run: "7_5_dispatch_3" }],
    ["the directory of another dispatch", { dispatch: 4 }],
  ])("%s", async ([, choice]) => {
    const root = await rocprofFolder(3, 4);
    const before = filesBelow(root);
    const out = join(root, "ui_output_agent_5_dispatch_3");
    await expect(convertTrace(root, { ...choice, out, flat: true })).rejects.toMatchObject({ code: "output_exists" });
    expect(filesBelow(root)).toEqual(before);
  });

  test("the code index", async () => {
    const [raw, out] = [folderOf({ "a.att": TRACE }), scratchDir()];
    const codeIndex = join((await convertTrace(raw, { ...indexed(), out })).runs[0].dir, "code.json");
    await expect(convertTrace(raw, { codeIndex, out })).rejects.toMatchObject({ code: "output_exists" });
  });
});

test("runs come in the order of their numbers, under their own names rather than a link's", async () => {
  const root = await rocprofFolder(2, 10);
  symlinkSync("ui_output_agent_5_dispatch_10", join(root, "latest"));
  expect((await listRuns(root)).runs.map(({ name }) => name)).toEqual([
    "ui_output_agent_5_dispatch_2",
    "ui_output_agent_5_dispatch_10",
  ]);
});

test("a linked folder is paired with the directory beside the link, and is no copy of a trace elsewhere", async () => {
  const root = await rocprofFolder(3);
  const moved = join(scratchDir(), "host");
  renameSync(join(root, "host"), moved);
  symlinkSync(moved, join(root, "host"));
  expect((await listRuns(root)).runs.map(({ name }) => name)).toEqual(["ui_output_agent_5_dispatch_3"]);
  const mixed = folderOf({ "b/a.att": TRACE, "b/c/notes.txt": "" });
  mkdirSync(join(mixed, "a"));
  symlinkSync(demo("synthetic-before"), join(mixed, "a", "saved"));
  expect((await listRuns(mixed)).runs.map(({ kind }) => kind)).toEqual(["records", "raw"]);
});

test("a file that is named inside an archive has the files beside it", async () => {
  const archive = join(scratchDir(), "demo.tar");
  execFileSync("tar", ["-cf", archive, "-C", demo(), "."]);
  expect(await reportOf(join(archive, "synthetic-before", "records.ndjson.gz"))).toEqual(
    await reportOf(demo("synthetic-before")),
  );
});

test("wave files alone make a viewer directory, which then names its missing list", async () => {
  const waves = ["a", "b"].flatMap((dir) => [0, 1].map((id) => [`${dir}/se0_sm0_sl0_wv${id}.json`, "{}"]));
  const { warnings } = await listRuns(folderOf({ ...Object.fromEntries(waves), "c/a.att": TRACE }));
  expect(warnings.map(({ message }) => /(\w)\/filenames.json is missing/.exec(message)?.[1])).toEqual(["a", "b"]);
});

test("a trace and its gzipped copy count once", async () => {
  expect((await reportOf(folderOf({ "a.att": TRACE, "a.att.gz": gzipSync(TRACE) }))).totals.waves).toBe(1);
});

test("a named trace is known by its header", async () => {
  const { totals } = await reportOf(join(folderOf({ "trace.bin": TRACE }), "trace.bin"), indexed());
  expect(totals).toEqual({ waves: 1, instructions: 2, unmatched: 0 });
});

test("an engine whose link leads nowhere is a gap in its run", async () => {
  const dir = folderOf({ "1_2_shader_engine_0_1.att": TRACE });
  symlinkSync("gone", join(dir, "1_2_shader_engine_1_1.att"));
  expect((await reportOf(dir, indexed())).verdict.gaps).toEqual(["1 file could not be read"]);
});

test("what could not be searched reaches every result, and fails a check", async () => {
  const root = await rocprofFolder(3);
  symlinkSync("unmounted", join(root, "node02"));
  const [report, check] = [await reportTrace(root), await checkTrace(root)];
  const others = [await listRuns(root), await diffTraces(root, root), await decodeTrace(root, { out: scratchDir() })];
  for (const result of [report, check, ...others]) expect(codesOf(result)).toContain("path_skipped");
  expect(formatReport(report).split("\n")[1]).toBe("Incomplete: 1 path could not be read.");
  expect(check.ok).toBe(false);
});

test("an archive in a folder is named, and not opened", async () => {
  const root = await rocprofFolder(3);
  writeFileSync(join(root, "copy.tar.gz"), "");
  const check = await checkTrace(root);
  expect([check.ok, codesOf(check)]).toEqual([true, ["archive_skipped"]]);
  expect(formatCheck(check)).toContain(`warning: ${join(root, "copy.tar.gz")}: is an archive`);
  await expect(checkTrace(folderOf({ "copy.zip": "" }))).rejects.toThrow(/copy.zip: is an archive; name it/);
});

test("a source's copy that links out of the viewer directory is not read", async () => {
  const [{ dir }] = (await convertTrace(demo("synthetic-before"), { out: scratchDir(), sourceRoots: [demo()] })).runs;
  const sourcesIn = async () => (await reportOf(dir, { pictures: true })).pictures.sources.length;
  const [copy, outside] = [join(dir, "source_0_row_dot.hip"), join(scratchDir(), "secret")];
  expect(await sourcesIn()).toBe(1);
  renameSync(copy, outside);
  symlinkSync(outside, copy);
  expect(await sourcesIn()).toBe(0);
});

describeWith(["clang", "llvm-objdump"], "code objects in an archive", () => {
  test("are disassembled, gzipped too", async () => {
    const object = gzipSync(readFileSync(buildCodeObject(join(scratchDir(), "k.out"))));
    const dir = folderOf({ "capture/a.att": TRACE, "capture/a_code_object_id_1.out.gz": object });
    execFileSync("tar", ["-czf", "capture.tar.gz", "capture"], { cwd: dir });
    const { code } = readJson((await decodeTrace(join(dir, "capture.tar.gz"), { out: scratchDir() })).codeIndex);
    expect(code).toContainEqual(expect.arrayContaining(["s_endpgm", expect.stringContaining("scale.cl"), 1]));
  });
});
