import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { filesBelow, PACKINGS } from "@diag/testing";
import sharp from "sharp";
import { expect, onTestFinished, test } from "vitest";
import { checkRun, readStep, serveRun, syncRun } from "../src/index.ts";
import { bytes, itemsOf, newRun, pendingRun, pixelsOf } from "./tensors.ts";

// The first bytes are gzip's magic, which must not matter.
const TENSOR = { ...bytes([6, 5, 3]), data: Uint8Array.of(0x1f, 0x8b, 8, ...bytes([87]).data) };
const rawRun = () => pendingRun([{ x: TENSOR }]);

/** Root may write anywhere, so it becomes another user until the test ends. */
function readOnly(run) {
  chmodSync(dirname(run), 0o755);
  execFileSync("chmod", ["-R", "a+rX,a-w", run]);
  const isRoot = process.geteuid() === 0;
  if (isRoot) process.seteuid("nobody");
  onTestFinished(() => {
    if (isRoot) process.seteuid(0);
    execFileSync("chmod", ["-R", "u+w", run]);
  });
  return run;
}

test.each([
  ["a read-only folder", readOnly],
  ["an archive", (run) => PACKINGS["a tar.gz"](run).path],
])("raw tensors in %s are viewed, and stay as they are", async (_, lock) => {
  // This also loads the encoder, while it can still be read.
  const expected = itemsOf(await readStep(rawRun(), 0));
  const run = rawRun();
  const [before, path] = [filesBelow(run), lock(run)];

  const step = await readStep(path, 0);
  expect([itemsOf(step), step.warnings.map(({ code }) => code)]).toEqual([expected, ["read_only"]]);
  expect((await checkRun(path)).status).toBe("healthy");
  const viewer = await serveRun(path);
  await fetch(viewer.url);
  const [{ file }] = itemsOf(await (await fetch(`${viewer.url}run-0/train/0.json`)).json());
  const picture = await (await fetch(`${viewer.url}run-0/${file}`)).arrayBuffer();
  await viewer.close();
  expect([...(await sharp(picture).raw().toBuffer())]).toEqual([...TENSOR.data]);
  expect(filesBelow(run)).toEqual(before);
});

test("the only run in an experiment's folder is found, and of several none is chosen", async () => {
  const run = rawRun();
  writeFileSync(join(run, "../train.log"), "step 0");
  expect(await checkRun(PACKINGS["a tar"](dirname(run)).path)).toEqual(await checkRun(run));
  cpSync(run, join(run, "../older/run"), { recursive: true });
  await expect(checkRun(dirname(run))).rejects.toThrow("holds several probe runs");
});

test("an archive of raw tensors is copied as pictures", async () => {
  const copy = newRun();
  expect(await syncRun(PACKINGS["a zip"](rawRun()).path, copy)).toMatchObject({ steps: 1, failed: 0 });
  expect([...(await pixelsOf(copy, itemsOf(await readStep(copy, 0))[0].file)).data]).toEqual([...TENSOR.data]);
});
