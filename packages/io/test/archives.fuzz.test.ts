import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fuzzReader, PACKINGS, scratchDir } from "@diag/testing";
import { test } from "vitest";
import { bytesOf, memorySource, walk, withArchives } from "../src/index.ts";

async function readAll(input) {
  const files = input.kind === "file" ? [input] : (await walk([input])).listings.flatMap((listing) => listing.files);
  for (const file of files) bytesOf(file, 2 ** 20);
}

function packed(packing) {
  const folder = join(scratchDir(), "run");
  mkdirSync(join(folder, "deep"), { recursive: true });
  writeFileSync(join(folder, "a.txt"), "loss 0.5\n".repeat(20));
  writeFileSync(join(folder, "deep", `${"long name é ".repeat(10)}.log`), "b");
  return readFileSync(PACKINGS[packing](folder).path);
}

// GNU tar pads an archive to 10 KiB, where damage would meet only zeros.
const TAR_BYTES = 10 * 512;

test.each([
  ["a tar", "run.tar"],
  ["a tar.gz", "run.tar.gz"],
  ["a zip", "run.zip"],
])("%s that is damaged is read or refused", (packing, name) =>
  fuzzReader(packed(packing).subarray(0, TAR_BYTES), (bytes) =>
    withArchives([memorySource(name, bytes)], {}, ([input]) => readAll(input)),
  ),
);
