import { cpSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { checkSchema, checkTrace, convertTrace } from "../../src/index.ts";
import {
  codeOf,
  codesOf,
  demo,
  fixture,
  readJson,
  readRecords,
  reportOf,
  straightWave,
  streamOf,
} from "../captures.ts";

const WAVE = "se0_sm0_sl0_wv0.json";
const viewerDir = async (input = demo("synthetic-before")) =>
  (await convertTrace(input, { out: scratchDir() })).runs[0].dir;

function change(path, edit) {
  const document = readJson(path);
  edit(document);
  writeFileSync(path, JSON.stringify(document));
}

test("a damaged or missing wave file is named, and the report says what it left out", async () => {
  const dir = await viewerDir();
  truncateSync(join(dir, WAVE), 900);
  rmSync(join(dir, "se1_sm3_sl1_wv0.json"));
  const { totals, warnings } = await reportOf(dir);
  expect(totals.waves).toBe(14);
  expect(warnings.map(({ message }) => message)).toEqual([
    `${join(dir, WAVE)}: the JSON ends early. Was the copy cut short? This wave was left out.`,
    `${join(dir, "se1_sm3_sl1_wv0.json")}: no such file or folder. This wave was left out.`,
  ]);
});

test("check passes our own output", async () => {
  expect(checkSchema.parse(await checkTrace(await viewerDir()))).toMatchObject({ ok: true, runs: [{ warnings: [] }] });
});

test.for([
  ["filenames.json", (json) => Object.assign(json, { gfxip: "9" }), "gfxip"],
  ["filenames.json", (json) => Object.assign(json, { gfxv: undefined }), "gfxv"],
  ["filenames.json", (json) => Object.assign(json.wave_filenames, { first: {} }), "wave_filenames.first"],
  ["filenames.json", (json) => json.wave_filenames[0][0][0][0].fill("../code.json", 0, 1), "plain file name"],
  ["filenames.json", (json) => json.wave_filenames[0][0][0][0].fill("wave.json", 0, 1), 'start with "se"'],
  ["code.json", (json) => json.code[3].pop(), "code.3"],
  ["code.json", (json) => json.code[3].fill("x", 6, 7), "code.3.6"],
  ["occupancy.json", (json) => json[0].push([1, 2, 3]), "expected 6 numbers"],
  ["occupancy.json", (json) => Object.assign(json, { version: 3 }), "version"],
  ["occupancy.json", (json) => json.events[0].push({ time: 1 }), "kind"],
  [WAVE, (json) => Object.assign(json.wave, { begin: undefined }), "wave.begin"],
  [WAVE, (json) => json.wave.instructions[2].pop(), "has 4 values, and needs 5"],
  [WAVE, (json) => json.wave.instructions[2].fill(999, 4), "lacks the lines of 1 instruction"],
])("check finds a fault in %s: %#", async ([file, edit, text]) => {
  const dir = await viewerDir();
  change(join(dir, file), edit);
  const [{ status, problems }] = (await checkTrace(dir)).runs;
  expect(status).toBe("invalid");
  expect(problems[0].message).toContain(`${join(dir, file)}: `);
  expect(problems[0].message).toContain(text);
});

test("check warns of stalls that the viewer would wrap", async () => {
  const code = codeOf(["s_waitcnt vmcnt(0)", "s_endpgm"]);
  const { ok, runs } = await checkTrace(await viewerDir(streamOf(code, [straightWave(code, { 1: 65_536 })])));
  expect([ok, codesOf(runs[0])]).toEqual([true, ["stall_wraps"]]);
});

test("a version 1 warnings.json keeps opening", async () => {
  const dir = await viewerDir();
  cpSync(fixture("warnings-v1.json"), join(dir, "warnings.json"));
  expect(await reportOf(dir)).toMatchObject({
    target: "gfx950",
    decoder: "the built-in decoder",
    warnings: [{ code: "data_lost" }],
  });
});

test("a record stream of a later version is refused", async () => {
  await expect(reportOf(streamOf(codeOf([]), [{ t: "version", value: 2 }]))).rejects.toMatchObject({
    code: "unsupported",
  });
});

const sortedKeys = (record) => JSON.stringify(record, Object.keys(record).sort()).replaceAll(",", ", ");
test.for([
  ["a byte order mark and CRLF", (lines) => `\ufeff${lines.join("\r\n")}\r\n\r\n`],
  ["UTF-16", (lines) => Buffer.from(`\ufeff${lines.join("\r\n")}`, "utf16le")],
  ["sorted keys and spaces", (lines) => lines.map((line) => sortedKeys(JSON.parse(line))).join("\n")],
  ["gzip under another name", (lines) => gzipSync(lines.join("\n"))],
])("a record stream with %s gives the same report", async ([, spell]) => {
  const original = demo("synthetic-before");
  const dir = scratchDir();
  writeFileSync(
    join(dir, "my records.txt"),
    spell(readRecords(join(original, "records.ndjson.gz")).map((record) => JSON.stringify(record))),
  );
  writeFileSync(
    join(dir, "code-index.json"),
    Buffer.from(`\ufeff${readFileSync(join(original, "code-index.json"))}`, "utf16le"),
  );
  expect((await reportOf(join(dir, "my records.txt"))).instructions).toEqual((await reportOf(original)).instructions);
});
