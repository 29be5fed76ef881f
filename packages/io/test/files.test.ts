import {
  closeSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import * as z from "zod";
import { bytesOf, jsonOf } from "../src/index.ts";
import { diskSource, replaceFile, replaceOwnFiles, writeWhole } from "../src/node/index.ts";

const readJson = async (path, schema) => jsonOf(diskSource(path), schema);
const readBytes = async (path, maxBytes) => bytesOf(diskSource(path), maxBytes);
const schema = z.object({ name: z.string() });

function fileWith(content) {
  const path = join(scratchDir(), "input.json");
  writeFileSync(path, content);
  return path;
}

test.each([
  ["UTF-8", Buffer.from('{"name":"é"}')],
  ["UTF-8 with a mark", Buffer.from('\ufeff{"name":"é"}\r\n')],
  ["UTF-16LE", Buffer.from('\ufeff{"name":"é"}', "utf16le")],
  ["UTF-16BE", Buffer.from('\ufeff{"name":"é"}', "utf16le").swap16()],
])("JSON saved as %s reads the same", async (_, bytes) => {
  expect(await readJson(fileWith(bytes), schema)).toEqual({ name: "é" });
});

test.each([
  ["", "empty_file", "the file is empty"],
  ["\x00\x01", "wrong_format", "not valid JSON: "],
  ['{"name":"a', "wrong_format", "not valid JSON: Unterminated string"],
  ['{"name":1}', "wrong_format", "name: Invalid input: expected string, received number"],
])("the content %j is refused by name", async (content, code, cause) => {
  const path = fileWith(content);
  await expect(readJson(path, schema)).rejects.toMatchObject({
    code,
    message: expect.stringContaining(`${path}: ${cause}`),
  });
});

test("a missing file, a folder and an oversized file each have a code", async () => {
  await expect(readBytes(join(scratchDir(), "absent"))).rejects.toMatchObject({ code: "not_found" });
  await expect(readBytes(scratchDir())).rejects.toMatchObject({ code: "not_a_file" });
  await expect(readBytes(fileWith("12345"), 4)).rejects.toMatchObject({ code: "too_large" });
});

test("a failed write leaves the earlier file, and nothing else", async () => {
  const path = fileWith("earlier");
  const failing = replaceFile(path, { name: "a text", start: /^earlier/ }, async (draft) => {
    await writeFile(draft, "half");
    throw new Error("stopped");
  });
  await expect(failing).rejects.toThrow("stopped");
  expect(readFileSync(path, "utf8")).toBe("earlier");
  expect(readdirSync(join(path, ".."))).toEqual(["input.json"]);
});

test.each(["a file", "nothing yet"])("writing through a symbolic link to %s keeps the link", async (kind) => {
  const target = kind === "a file" ? fileWith("earlier") : join(scratchDir(), "absent");
  const link = join(scratchDir(), "link");
  symlinkSync(target, link);
  await writeWhole(link, "new");
  expect([lstatSync(link).isSymbolicLink(), readFileSync(target, "utf8")]).toEqual([true, "new"]);
});

test("a folder is replaced whole, or not at all", async () => {
  const parent = scratchDir();
  const folder = join(parent, "out");
  mkdirSync(folder);
  writeFileSync(join(folder, "stale"), "");
  const claim = { findOwn: async () => ["stale"] };
  await expect(replaceOwnFiles(folder, claim, () => Promise.reject(new Error("stopped")))).rejects.toThrow("stopped");
  expect(readdirSync(folder)).toEqual(["stale"]);
  await replaceOwnFiles(folder, claim, (draft) => writeFile(join(draft, "fresh"), ""));
  expect([readdirSync(parent), readdirSync(folder)]).toEqual([["out"], ["fresh"]]);
});

test("a foreign file stays in an output folder, and one in the way stops the write unless its bytes are the same", async () => {
  const folder = scratchDir();
  for (const name of ["stale", "theirs"]) writeFileSync(join(folder, name), name);
  const write = (name, text) =>
    replaceOwnFiles(folder, { findOwn: async () => ["stale"] }, (draft) => writeFile(join(draft, name), text));
  await expect(write("theirs", "other")).rejects.toMatchObject({ code: "output_exists" });
  expect(readdirSync(folder)).toEqual(["stale", "theirs"]);
  await write("theirs", "theirs");
  await write("fresh", "");
  expect([readdirSync(folder), readFileSync(join(folder, "theirs"), "utf8")]).toEqual([["fresh", "theirs"], "theirs"]);
});

test("an open stream that leads to a file is added to, not replaced", async () => {
  const path = fileWith("printed, ");
  const descriptor = openSync(path, "a");
  await writeWhole(`/dev/fd/${descriptor}`, "then exported");
  closeSync(descriptor);
  expect(readFileSync(path, "utf8")).toBe("printed, then exported");
});

test.runIf(process.platform === "linux")("a folder that takes no children is an error, not a hang", async () => {
  await expect(writeWhole("/proc/absent/file", "")).rejects.toMatchObject({ code: "not_found" });
});
