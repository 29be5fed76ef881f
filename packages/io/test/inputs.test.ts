import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { gzipSync } from "node:zlib";
import { isDiagError } from "@diag/calls";
import { mutatedBytes, PACKINGS, scratchDir } from "@diag/testing";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  bytesOf,
  concatBytes,
  fileAt,
  headOf,
  memorySource,
  streamOf,
  textOf,
  walk,
  withArchives,
} from "../src/index.ts";
import { diskFolder, diskSource, fromTicket, toTicket, withFileOf, withPaths } from "../src/node/index.ts";

const LONG_NAME = `${"deep/".repeat(3)}${"n".repeat(120)} é.txt`;
// Past what a spill keeps in memory.
const LARGE = Array.from({ length: 700_000 }, (_, line) => line).join("\n");
const FILES = { "a.txt": "first", "node 1/b.txt": "second", [LONG_NAME]: "long", empty: "", large: LARGE };

function folderWith(files) {
  const folder = join(scratchDir(), "job");
  for (const [inner, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, inner)), { recursive: true });
    writeFileSync(join(folder, inner), content);
  }
  return folder;
}

async function textsIn(folder) {
  const { listings } = await walk([folder]);
  return Object.fromEntries(
    listings.flatMap((one) =>
      one.files.map((file) => [join(relative(folder.path, one.folder.path), file.name), textOf(file)]),
    ),
  );
}

const textsAt = (path, options = {}) => withPaths([path], options, ([folder]) => textsIn(folder));
const textsOfBytes = (name, bytes) => withArchives([memorySource(name, bytes)], {}, ([folder]) => textsIn(folder));
async function streamed(source) {
  const pieces = [];
  for await (const piece of streamOf(source)) pieces.push(piece);
  return concatBytes(pieces);
}

/** An archive from Python's own writers, which write what tar and zip refuse to. */
function archiveBy(code) {
  const path = join(scratchDir(), "made");
  execFileSync("python3", ["-c", `import io, sys, tarfile, zipfile\npath = sys.argv[1]\n${code}`, path]);
  return path;
}

test.each(Object.entries(PACKINGS))("%s holds the same files", async (_, pack) => {
  expect(await textsAt(pack(folderWith(FILES)).path)).toEqual(FILES);
});

describe.each(["a tar", "a tar.gz", "a zip"])("%s", (kind) => {
  const pack = (files) => PACKINGS[kind](folderWith(files)).path;

  test("is read in memory too", async () => {
    expect(await textsOfBytes("job", readFileSync(pack(FILES)))).toEqual(FILES);
  });

  test("that is cut short is refused", async () => {
    const path = pack({ only: LARGE });
    writeFileSync(path, readFileSync(path).subarray(0, 12_000));
    const place = kind === "a zip" ? "" : ', at the entry "job/only"';
    await expect(textsAt(path)).rejects.toMatchObject({
      code: "truncated",
      message: expect.stringContaining(`${path}: ends early${place}`),
    });
  });

  test("fails only with a DiagError, whatever its bytes", () =>
    fc.assert(
      fc.asyncProperty(mutatedBytes(readFileSync(pack({ a: "first", b: "second" }))), (bytes) =>
        withArchives(
          [memorySource("job", bytes)],
          {},
          async ([input]) => input.kind === "file" || Boolean(await textsIn(input)),
        ).catch(isDiagError),
      ),
    ));

  test("is entered by a path that goes on inside it", async () => {
    const path = pack({ "a/x": "1", "b/x": "2" });
    expect(await textsAt(`${path}/job/a`)).toEqual({ x: "1" });
    expect(await withPaths([`${path}/a/x`, `${path}/b/x`], {}, async (both) => both.map((one) => textOf(one)))).toEqual(
      ["1", "2"],
    );
    await expect(textsAt(`${path}/c`)).rejects.toMatchObject({
      code: "not_found",
      message: `${path}/c: no such file or folder`,
    });
  });

  test("is not blamed for a bug in the caller's callback", async () => {
    const bug = new TypeError("in the callback");
    const onProgress = () => {
      throw bug;
    };
    await expect(textsAt(pack({ a: "1" }), { onProgress })).rejects.toBe(bug);
  });

  test("stops at an abort", async () => {
    const [controller, reason] = [new AbortController(), new Error("stopped")];
    const options = { signal: controller.signal, onProgress: () => controller.abort(reason) };
    await expect(textsAt(pack(FILES), options)).rejects.toBe(reason);
  });

  test("hands its entries to threads and programs", () =>
    withPaths([pack(FILES)], {}, async ([folder]) => {
      const source = fileAt(folder, "node 1/b.txt");
      expect(textOf(fromTicket(structuredClone(toTicket(source))))).toBe("second");
      expect(await withFileOf(source, async (path) => readFileSync(path, "utf8"))).toBe("second");
    }));
});

test("the entry in which a tar is cut is named, however far the decoder reads ahead", async () => {
  const whole = readFileSync(
    archiveBy(
      'with tarfile.open(path, "w") as t:\n for n in range(40): i = tarfile.TarInfo(str(n)); i.size = 512; t.addfile(i, io.BytesIO(bytes(512)))',
    ),
  );
  const plain = whole.subarray(0, 30 * 1024 + 700);
  for (const bytes of [plain, gzipSync(plain).subarray(0, -8)]) {
    await expect(textsOfBytes("a", new Uint8Array(bytes).buffer)).rejects.toThrow('ends early, at the entry "30"');
    await expect(textsAt(join(folderWith({ a: bytes }), "a"))).rejects.toThrow('ends early, at the entry "30"');
  }
});

test("a zip's damaged entry is named", async () => {
  const path = archiveBy('with zipfile.ZipFile(path, "w") as z: z.writestr("a", "sound"); z.writestr("b", "content")');
  writeFileSync(path, readFileSync(path, "latin1").replace("content", "CONTENT"), "latin1");
  await expect(textsAt(path)).rejects.toMatchObject({
    code: "wrong_format",
    message: expect.stringContaining('is damaged at the entry "b"'),
  });
});

test("a tar that ends between two entries is refused", async () => {
  const { path } = PACKINGS["a tar"](folderWith({ a: "1", b: "2" }));
  writeFileSync(path, readFileSync(path).subarray(0, 3 * 512));
  await expect(textsAt(path)).rejects.toMatchObject({ code: "truncated" });
});

test.each([
  ["tar", 'with tarfile.open(path, "w") as t: t.addfile(tarfile.TarInfo("../outside"))'],
  ["zip", 'with zipfile.ZipFile(path, "w") as z: z.writestr("../outside", "")'],
])("a %s's entry cannot land outside it", async (_, code) => {
  const path = archiveBy(code);
  await expect(textsAt(path)).rejects.toMatchObject({
    code: "wrong_format",
    message: expect.stringContaining("../outside"),
  });
  expect(readdirSync(dirname(path))).toEqual(["made"]);
});

test("a tar's links lead only to its own entries", async () => {
  const folder = folderWith({ a: "inside", "../secret": "outside" });
  symlinkSync("a", join(folder, "near"));
  symlinkSync(join(folder, "../secret"), join(folder, "far"));
  execFileSync("ln", ["a", "hard"], { cwd: folder });
  const path = join(scratchDir(), "job.tar");
  execFileSync("tar", ["-cf", path, "."], { cwd: folder });
  expect(await textsAt(path)).toEqual({ a: "inside", hard: "inside", near: "inside" });
  const { skipped } = await withPaths([path], {}, walk);
  expect(skipped.map(({ message }) => message)).toEqual([`${path}/far: is a link that leads nowhere in its archive`]);
});

test("a sparse file in a tar is not taken for its packed bytes", async () => {
  const folder = folderWith({ a: "first" });
  execFileSync("truncate", ["--size=1M", "holes"], { cwd: folder });
  const path = join(scratchDir(), "job.tar");
  execFileSync("tar", ["--sparse", "--format=posix", "-cf", path, "a", "holes"], { cwd: folder });
  const { listings, skipped } = await withPaths([path], {}, walk);
  expect(listings.flatMap(({ files }) => files.map(({ name }) => name))).toEqual(["a"]);
  expect(skipped).toHaveLength(1);
});

test.each([
  [
    "64 GiB",
    'i = tarfile.TarInfo("a"); i.size = 2**37; open(path, "wb").write(i.tobuf(tarfile.GNU_FORMAT) + bytes(1024))',
  ],
  ["250000 entries", 'open(path, "wb").write(tarfile.TarInfo("a").tobuf() * 250001 + bytes(1024))'],
])("an archive past %s is refused", async (limit, code) => {
  await expect(textsAt(archiveBy(code))).rejects.toMatchObject({
    code: "too_large",
    message: expect.stringContaining(limit),
  });
});

test("gzip members, one after another, read as their contents do", () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.uint8Array({ maxLength: 3000, size: "max" }), { minLength: 1, maxLength: 4 }),
      async (parts) => {
        const [whole, source] = [
          concatBytes(parts),
          memorySource("a.gz", concatBytes(parts.map((part) => gzipSync(part)))),
        ];
        expect([bytesOf(source), await streamed(source), headOf(source, 2000)]).toEqual([
          whole,
          whole,
          whole.subarray(0, 2000),
        ]);
      },
    ),
    { numRuns: 30 },
  ));

test.each([
  ["truncated", (bytes) => bytes.subarray(0, -3)],
  ["wrong_format", (bytes) => bytes.with(-6, bytes.at(-6) ^ 1)],
])("a damaged gzip file is %s, from disk and from memory", async (code, damage) => {
  const bytes = damage(new Uint8Array(gzipSync("some text")));
  for (const source of [memorySource("a.gz", bytes), diskSource(join(folderWith({ "a.gz": bytes }), "a.gz"))]) {
    expect(() => bytesOf(source)).toThrow(expect.objectContaining({ code }));
    await expect(streamed(source)).rejects.toMatchObject({ code });
  }
});

test("a search follows links once, and says what it left out", async () => {
  const folder = folderWith({ "a/file": "", "old.tar": "", [`${"d/".repeat(9)}file`]: "", "../beside": "" });
  symlinkSync("a", join(folder, "0"));
  symlinkSync("..", join(folder, "up"));
  symlinkSync("nothing", join(folder, "broken"));
  const { listings, skipped, archives } = await walk([diskFolder(folder)]);
  const inner = (entries) => entries.map(({ path }) => relative(folder, path));
  expect(inner(listings.flatMap(({ files }) => files))).toEqual(["old.tar", "a/file"]);
  expect(inner(skipped)).toEqual(["broken", "d/".repeat(9).slice(0, -1)]);
  expect(inner(archives)).toEqual(["old.tar"]);
});
