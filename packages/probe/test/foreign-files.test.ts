import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { scratchDir } from "@diag/testing";
import sharp from "sharp";
import { expect, test } from "vitest";
import { addFile, checkRun, encodeRun, importRun, openRecorder, pruneRun, syncRun } from "../src/index.ts";
import { event, eventFile, nested } from "./event-files.ts";
import { bytes, fixture, image, newRun, pendingRun, ramp, recordedRun } from "./tensors.ts";

const filesIn = (root) => readdirSync(root, { recursive: true }).filter((name) => statSync(join(root, name)).isFile());
const MINE = '{"mine":true}';

/** Puts a user's file at each name, and gives a way to list those that have changed since. */
function plant(root, names) {
  for (const name of names) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), MINE);
  }
  return () => names.filter((name) => !existsSync(join(root, name)) || readFileSync(join(root, name), "utf8") !== MINE);
}

async function writers() {
  const png = await sharp(bytes([8, 6]).data, { raw: { width: 6, height: 8, channels: 1 } })
    .png()
    .toBuffer();
  const events = join(scratchDir(), "events.out.tfevents.1");
  writeFileSync(events, eventFile(event(0, "x", nested(4, nested(4, png)))));
  const source = await recordedRun([0], 1, () => ({ x: image(ramp(0, 1)) }));
  await (await openRecorder(source)).endPass("eval", 0, { last: true });
  plant(source, ["train/config.json", "train/metrics-last.json", "ranges/notes.json"]);
  return {
    add: [newRun, (run) => addFile(run, fixture("batch_bhwc_u8.npy"), { key: "x", kind: "image" })],
    import: [newRun, (run) => importRun(events, run)],
    encode: [() => pendingRun([{ x: ramp(0, 1) }]), encodeRun],
    sync: [newRun, (run) => syncRun(source, run)],
    recorder: [newRun, async (run) => (await openRecorder(run)).endPass("eval", 0, { last: true })],
  };
}

test.each(["add", "import", "encode", "sync", "recorder"])(
  "%s spares a user's file at each name that it would write",
  async (command) => {
    const [start, write] = (await writers())[command];
    const trial = start();
    const inputs = existsSync(trial) ? filesIn(trial) : [];
    await write(trial);
    const outputs = filesIn(trial).filter((name) => !inputs.includes(name));
    expect(outputs.length).toBeGreaterThan(2);
    expect(outputs.filter((name) => /config|metrics|notes/.test(name))).toEqual([]);
    for (const name of outputs) {
      const run = start();
      const changed = plant(run, [name]);
      const refusal = (error) => expect(error.message).toContain(name);
      await write(run).catch(refusal);
      // No record may have come to name the file.
      if (name !== "probe-run.json") {
        await (await openRecorder(run)).save(9, { x: bytes([2]) });
        await pruneRun(run, { keepLast: 1, apply: true });
      }
      expect(changed()).toEqual([]);
    }
  },
);

test("encode goes round a user's file that has its picture's name", async () => {
  const run = pendingRun([{ x: ramp(0, 1) }]);
  const changed = plant(run, ["train/step-0/rank-0.0123456789ab.0-x.png"]);
  expect([(await encodeRun(run)).failed, (await checkRun(run)).status, changed()]).toEqual([0, "healthy", []]);
});

test("prune deletes only records and what they name, raw or encoded, and follows no link", async () => {
  const run = pendingRun([0, 1, 2].map(() => ({ x: ramp(0, 1) })));
  const own = filesIn(run).filter((name) => !/step-[01]/.test(name));
  const names = ["model.safetensors", ".notes", "shards/0.pt", "rank-0.metrics.json", "rank-0.0123456789ab.9-mine.png"];
  const planted = [
    ...names.map((name) => `train/step-0/${name}`),
    "train/checkpoint-500/a.pt",
    "train/metrics-last.json",
  ];
  plant(run, planted);
  const other = newRun();
  cpSync(run, other, { recursive: true });
  symlinkSync(join(other, "train/step-2"), join(run, "train/best-1"));

  const { steps, warnings } = await pruneRun(run, { keepLast: 1, apply: true });
  expect(steps.map(({ step, keep }) => [step, keep])).toEqual([
    [0, false],
    [1, false],
    [2, true],
  ]);
  expect(warnings).toMatchObject([
    { code: "foreign_files", message: expect.stringContaining("No record names 3 files") },
  ]);
  expect(
    filesIn(run)
      .filter((name) => !name.includes("best-1"))
      .sort(),
  ).toEqual([...own, ...planted].sort());
  expect(readdirSync(join(other, "train/step-2"))).toHaveLength(2);
});

test("after a rollback, prune keeps the steps written last", async () => {
  const run = await recordedRun([0, 10, 20, 30, 40, 50, 60, 10, 20, 30], 1, () => ({ x: bytes([2]) }));
  const { steps, warnings } = await pruneRun(run, { keepLast: 2 });
  expect(steps.filter(({ keep }) => keep).map(({ step }) => step)).toEqual([20, 30, 50, 60]);
  expect(warnings).toMatchObject([{ code: "rolled_back" }]);
});
