import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { describeWith, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { convertTrace } from "../src/index.ts";
import { readJson } from "./captures.ts";
import { sharedCases, unpackViewerDir } from "./shared-cases.ts";

async function expectGolden(input, options, golden) {
  const out = scratchDir();
  await convertTrace(input, { ...options, out, compat: true });
  const files = readdirSync(out, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const sums = files.map(({ parentPath, name }) => {
    const sum = createHash("sha256").update(readFileSync(join(parentPath, name)));
    return `${sum.digest("hex")}  ${relative(out, join(parentPath, name)).replace(/att\d+/, "att1")}`;
  });
  expect(sums.sort()).toEqual(readFileSync(golden, "utf8").trim().split("\n").sort());
}

describeWith(["shared"], "compat gives the bytes of AMD's writer from a record stream", () => {
  test.for(sharedCases())("$name", ({ path, codeIndex }) =>
    expectGolden(path("records.ndjson.gz"), { codeIndex }, path("golden.sha256")),
  );
});

describeWith(["shared", "llvm-objdump"], "compat gives those bytes from raw traces and ELF files", () => {
  test.for(sharedCases().filter(({ hasRaw }) => hasRaw))("$name", ({ path, codeIndex }) =>
    expectGolden(path("raw"), { codeIndex }, path("golden.sha256")),
  );
});

describeWith(["shared"], "the default output agrees with rocprofv3's own", () => {
  const waitLists = (dir) =>
    readdirSync(dir)
      .filter((file) => file.includes("_wv"))
      .map((file) => `${file} ${JSON.stringify(readJson(join(dir, file)).wave.waitcnt ?? [])}`);
  const waveStates = (dir) =>
    readdirSync(dir)
      .filter((file) => file.startsWith("wstates"))
      .map((file) => readFileSync(join(dir, file), "utf8"));

  test.for(sharedCases(["rocprofv3"]))("waitcnt lists and wave states of $name", async ({ name, path }) => {
    const theirs = unpackViewerDir("rocprofv3", name);
    // These kernels meet none of the gaps in AMD's rules, so the fixed ones must agree too.
    const expected = [waitLists(theirs), waveStates(theirs)];
    for (const waitRules of ["amd", "fixed"]) {
      const [{ dir }] = (await convertTrace(path("records.ndjson.gz"), { out: scratchDir(), waitRules })).runs;
      expect([waitLists(dir), waveStates(dir)]).toEqual(expected);
    }
  });

  test.for(sharedCases(["raw-traces"]))("waitcnt lists of the viewer for $name", async ({ path }) => {
    const [{ dir }] = (await convertTrace(path("records.ndjson.gz"), { out: scratchDir(), waitRules: "amd" })).runs;
    const expected = Object.entries(readJson(path("analysis.json.gz")).waitcnt ?? {});
    expect(expected.map(([file]) => [file, readJson(join(dir, file)).wave.waitcnt])).toEqual(expected);
  });
});
