import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { mergeStep } from "../src/analyse/steps/merge-step.ts";
import { openRecorder, probe, readStep } from "../src/index.ts";
import { bytes, fixture, image, itemsOf, newRun, recordedRun } from "./tensors.ts";

/** A log value with each file's path cut down to its rank and extension. */
const outline = (value) => JSON.parse(JSON.stringify(value).replace(/train\/step-0\/rank-(\d)[^"]*(\.\w+)/g, "$1$2"));
const [one, batch] = [bytes([8, 6, 3]), bytes([2, 8, 6, 3])];
const LINK = "index.html#phase=train&step=0&search=k";

test.each([
  ["a number", 1.5, 1.5, [1.5, 1.5]],
  ["NaN", Number.NaN, "NaN", ["NaN", "NaN"]],
  ["a list", [1, "a"], [1, "a"], [1, "a", 1, "a"]],
  ["a dict", { a: { b: null } }, { a: { b: null } }, [{ a: { b: null } }, { a: { b: null } }]],
  ["an array", bytes([2]), "0.npy", { ori_file: ["0.npy", "1.npy"] }],
  [
    "arrays and plain values",
    { a: [[bytes([2])]], n: 1 },
    { ori_file: ["0.npy"], value: { a: [[null]], n: 1 } },
    expect.objectContaining({ ori_file: ["0.npy", "1.npy"] }),
  ],
  ["a picture", image(one), "0.png", { ori_file: ["0.png", "1.png"] }],
  [
    "a batch",
    image(batch, { gallery: true }),
    { ori_file: [["0.png", "0.png"]], html: LINK },
    {
      ori_file: [
        ["0.png", "0.png"],
        ["1.png", "1.png"],
      ],
      html: LINK,
    },
  ],
  [
    "rows",
    image([[one, bytes([4, 5])], [one]]),
    { ori_file: [["0.png", "0.png"], ["0.png"]] },
    { ori_file: [["0.png", "0.png"], ["0.png"], ["1.png", "1.png"], ["1.png"]] },
  ],
  ["a clip of one frame", probe(bytes([1, 8, 6, 3]), { kind: "video" }), "0.png", { ori_file: ["0.png", "1.png"] }],
])("the log value of %s, alone and over two ranks", async (_, value, alone, merged) => {
  const logged = async (ranks) =>
    outline((await readStep(await recordedRun([0], ranks, () => ({ k: value })), 0)).keys[0].logValue);
  expect([await logged(1), await logged(2)]).toEqual([alone, merged]);
});

test.each([
  [batch, "ab", ["ab", "ab"]],
  [batch, ["a", "b"], ["a", "b"]],
  [
    [one, batch],
    ["a", ["b", "c"]],
    ["a", "b", "c"],
  ],
  [
    [[one, one], [batch]],
    [["a", "b"], "c"],
    ["a", "b", "c", "c"],
  ],
  [{ x: one, y: { z: batch } }, { y: { z: ["b", "c"] }, x: "a" }, ["a", "b", "c"]],
  [batch, ["a"], "bad_labels"],
  [[one, one], ["a"], "bad_labels"],
  [{ x: one }, { y: "a" }, "bad_labels"],
])("labels follow the shape of the data (%#)", async (data, labels, expected) => {
  const saving = (await openRecorder(newRun())).save(0, { k: image(data, { labels }) });
  expect(
    await saving.then(
      (step) => itemsOf(step).map(({ label }) => label),
      ({ code }) => code,
    ),
  ).toEqual(expected);
});

test("the hook saves at its interval, under its prefixes, and points at the last pass", async () => {
  const run = newRun();
  const recorder = await openRecorder(run, { interval: 2, namePrefix: "iter", filePrefix: "same", format: "webp" });
  for (let step = 1; step <= 5; step++) {
    recorder.register({ a: image(one), b: image(one), step }, "Solver");
    await recorder.endStep(step);
  }
  await recorder.endPass("eval", 5, { last: true });
  await recorder.endPass("eval", 9);
  expect([readdirSync(join(run, "train")), readdirSync(join(run, "eval"))]).toEqual([
    ["iter-2", "iter-4"],
    ["iter-5", "iter-last.json"],
  ]);
  const { step, keys } = await readStep(run, "last", { phase: "eval" });
  expect([
    step,
    ...keys.map(({ key, logValue }) => `${key} ${String(logValue).split(".").slice(-2).join(".")}`),
  ]).toEqual([5, "Solver_a 0-same.webp", "Solver_b 1-same.webp", "Solver_step 5"]);
});

test("a value is copied when it is registered", async () => {
  const [recorder, data, list] = [await openRecorder(newRun()), Uint8Array.of(3), [1]];
  recorder.register({ array: { dtype: "uint8", shape: [1], data }, list });
  data[0] = list[0] = 9;
  const step = await recorder.endStep(0);
  expect([itemsOf(step)[0].max, step.keys[1].logValue]).toEqual([3, [1]]);
});

test("categories add up over registrations, steps and ranks", async () => {
  const run = newRun();
  for (const rank of [0, 1]) {
    const recorder = await openRecorder(run, { rank, interval: 2 });
    for (const [step, value] of [["a", 1, true], "a", { x: "u" }].entries()) {
      recorder.register({ k: probe(value, { count: true }) });
      await recorder.endStep(step);
    }
    expect(() => recorder.register({ k: probe([[1], 2], { count: true }) })).toThrow(
      expect.objectContaining({ code: "invalid_value" }),
    );
  }
  expect((await readStep(run, 2)).keys[0].categories).toEqual([
    { category: "1", count: 4, share: 0.4 },
    { category: "a", count: 4, share: 0.4 },
    { category: "x_u", count: 2, share: 0.2 },
  ]);
});

test("a repeated step is kept beside the first, and a missing rank is a gap", async () => {
  const run = newRun();
  const recorder = await openRecorder(run, { rank: 1, worldSize: 3 });
  for (const loss of [1, 2]) await recorder.save(0, { loss });
  const [{ entries, logValue, missingRanks }] = (await readStep(run, 0)).keys;
  expect([entries.map(({ value, superseded }) => [value, superseded]), logValue, missingRanks]).toEqual([
    [
      [1, true],
      [2, false],
    ],
    [2],
    [0, 2],
  ]);
});

test("merging doesn't depend on the order of arrival", () => {
  const entry = fc.record({
    key: fc.constantFrom("a", "b"),
    value: fc.oneof(fc.nat(), fc.array(fc.nat())),
    totals: fc.array(fc.tuple(fc.constantFrom("x", "y"), fc.nat(3))),
    items: fc.constant([]),
  });
  const record = fc.record({
    rank: fc.nat(11),
    writtenAtMs: fc.nat(2),
    dropped: fc.nat(1),
    entries: fc.array(entry, { maxLength: 2 }),
  });
  const stored = fc
    .array(record)
    .map((all) => all.map((one, index) => ({ folder: "train/step-0", stem: `s${index}`, record: one })));
  const merge = (records) => mergeStep({ phase: "train", step: 0, folders: [] }, { records, warnings: [] });
  return fc.assert(
    fc.property(
      stored.chain((all) => fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length }))),
      ([all, shuffled]) => {
        expect(merge(shuffled)).toEqual(merge(all));
        expect(merge(all).ranks).toEqual(merge(all).ranks.toSorted((a, b) => a - b));
      },
    ),
  );
});

test("any text in a key or a label stays text, inside the run, in a file of its own", async () => {
  const run = newRun();
  const recorder = await openRecorder(run);
  const text = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.constantFrom("../../x", "a/b", "a_b", "A_B", "__proto__", "/etc", "x".repeat(999)),
  );
  let step = 0;
  const property = fc.asyncProperty(fc.uniqueArray(text, { minLength: 1, maxLength: 4 }), text, async (keys, label) => {
    await recorder.save(++step, Object.fromEntries(keys.map((key) => [key, image(one, { labels: label })])));
    const read = await readStep(run, step);
    const items = keys.flatMap((key) => itemsOf(read, key));
    expect(items.map((item) => item.label)).toEqual(keys.map(() => label));
    expect(readdirSync(join(run, `train/step-${step}`))).toHaveLength(keys.length + 1);
  });
  await fc.assert(property, { numRuns: 40 });
  expect([readdirSync(join(run, "..")), readdirSync(run)]).toEqual([["my run é"], ["probe-run.json", "train"]]);
});

test("a value that holds itself, or is no data, is refused by its key", async () => {
  const [recorder, loop] = [await openRecorder(newRun()), []];
  loop.push(loop);
  expect(() => recorder.register({ loop })).toThrow('"loop": nested deeper than 64');
  expect(() => recorder.register({ when: { at: new Date() } })).toThrow('"when/at": expected a plain value');
});

test("a run of format version 1 opens whole", async () => {
  const run = fixture("run-version-1");
  const step = await readStep(run, "last", { phase: "eval" });
  expect(step.keys.map(({ key }) => key)).toEqual(["classes", "logits", "loss", "samples"]);
  expect([step.keys[0].categories[0], step.keys[2].logValue]).toEqual([
    { category: "cat", count: 2, share: 2 / 3 },
    0.5,
  ]);
  const items = [...itemsOf(step, "logits"), ...itemsOf(step, "samples")];
  expect(items.map(({ type, label, file }) => [type, label, existsSync(join(run, file))])).toEqual([
    ["array", undefined, true],
    ["picture", "a fox", true],
  ]);
});
