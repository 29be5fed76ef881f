import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describeWith, scratchDir } from "@diag/testing";
import sharp from "sharp";
import { expect, test } from "vitest";
import { maskedCrc } from "../src/formats/tensorboard/event-file.ts";
import { checkRun, formatResult, importRun, openRecorder, probe, readStep } from "../src/index.ts";
import { event, eventFile, float, integer, nested, plugin, strings } from "./event-files.ts";
import { bytes, fixture, itemsOf, newRun } from "./tensors.ts";

function folderWith(files) {
  const root = scratchDir();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return root;
}

const picture = (format, seed = 0) =>
  sharp(bytes([8, 6, 3], seed).data, { raw: { width: 6, height: 8, channels: 3 } })
    [format]()
    .toBuffer();
const logValues = ({ keys }) => Object.fromEntries(keys.map(({ key, logValue }) => [key, logValue]));

test("the checksum is TensorBoard's", () => {
  expect(maskedCrc(Buffer.from("123456789"))).toBe(0xc78ab0e5);
});

test("event files give scalars, text and pictures, up to where a live file ends, and twice is as once", async () => {
  const png = await picture("png");
  const events = eventFile(
    event(0, "samples", plugin("images"), strings("6", "8", png)),
    event(300, "loss", float(2, 0.1)),
    event(300, "samples", strings("6", "8", png, png)),
    event(300, "grid", nested(4, nested(4, png))),
    event(300, "prompt/text_summary", plugin("text"), strings("雪")),
    event(300, "cloud", plugin("mesh"), strings("x")),
    event(400, "loss", float(2, 9)),
  );
  const [source, run] = [folderWith({ "train/events.out.tfevents.1.host": events.subarray(0, -3) }), newRun()];
  await importRun(source, run);
  const { steps, warnings } = await importRun(source, run);
  expect([steps, warnings.map(({ code }) => code)]).toEqual([2, ["truncated", "not_imported"]]);
  const step = await readStep(run, 300);
  expect(logValues(step)).toMatchObject({ "train/loss": 0.1, "train/prompt": "雪" });
  expect(["train/samples", "train/grid"].map((key) => itemsOf(step, key).length)).toEqual([2, 1]);
  expect(readFileSync(join(run, itemsOf(step, "train/grid")[0].file))).toEqual(png);
});

test("all pictures of a tag at one step are checked", async () => {
  const black = await sharp(new Uint8Array(48), { raw: { width: 6, height: 8, channels: 1 } })
    .png()
    .toBuffer();
  const [a, b] = [await picture("png", 1), await picture("png", 2)];
  const steps = [
    [a, b],
    [black, a],
    [black, black],
  ];
  const events = steps.flatMap((all, step) => all.map((png) => event(step, "fox", nested(4, nested(4, png)))));
  const run = newRun();
  await importRun(folderWith({ "events.out.tfevents.1": eventFile(...events) }), run);
  expect(await checkRun(run)).toMatchObject({
    checked: { pictures: 6 },
    findings: [{ kind: "blank", firstStep: 2 }],
    warnings: [{ code: "some_blank", message: expect.stringContaining("step 1") }],
  });
});

test("what an import leaves out is in its first line, and keeps the run from an all-clear until it is imported", async () => {
  const losses = [
    event(0, "_hparams_", plugin("hparams")),
    event(0, "loss", float(2, 1)),
    event(1, "loss", float(2, 1)),
  ];
  const run = newRun();
  const imported = async (content) => {
    const result = await importRun(folderWith({ "events.out.tfevents.1": content }), run);
    return [formatResult(result).split("\n")[0].split(`${run}.`)[1], (await checkRun(run)).status];
  };
  const partial = [" 1 part of the source had to be left out.", "undecided"];
  expect(await imported(eventFile(...losses).subarray(0, -3))).toEqual(partial);
  expect(await imported(eventFile(...losses))).toEqual(["", "healthy"]);
  expect(await imported(eventFile(...losses, event(1, "cloud", plugin("mesh"), strings("x"))))).toEqual(partial);
});

test("where an imported clip cannot be decoded, the check says so", async () => {
  const clip = "v_step_1/probe_0_0_[4_8_6_3].mp4";
  const source = folderWith({
    "train_probe/step-1/meta.json": JSON.stringify({ loss: 1, v: { ori_file: [[clip]] } }),
    [`train_probe/step-1/${clip}`]: "....ftypisom",
  });
  const run = newRun();
  await importRun(source, run);
  expect(await checkRun(run)).toMatchObject({ status: "undecided", gaps: [{ code: "clips_unchecked", count: 1 }] });
});

describeWith(["ffmpeg"], "imported clips", () => {
  test("are checked", async () => {
    const made = newRun();
    const black = probe({ ...bytes([4, 8, 6, 3]), data: new Uint8Array(576) }, { kind: "video" });
    const [{ file }] = itemsOf(await (await openRecorder(made)).save(0, { black }));
    const clip = "v_step_1/probe_0_0_[4_8_6_3].mp4";
    const files = {
      "train_probe/step-1/meta.json": JSON.stringify({ v: { ori_file: [[clip]] } }),
      [`train_probe/step-1/${clip}`]: readFileSync(join(made, file)),
    };
    expect(await checkRun(await imported(files))).toMatchObject({ findings: [{ kind: "blank", key: "v" }], gaps: [] });
  });
});

async function imported(files) {
  const run = newRun();
  await importRun(folderWith(files), run);
  return run;
}
const losses = (steps, loss) => steps.map((step) => event(step, "loss", float(2, loss(step))));

test("purge_step sets apart what its folder held from that step on, and no other folder's", async () => {
  const crashed = eventFile(...losses([0, 10, 20], (step) => (step < 20 ? 1 : Number.NaN)));
  const purge = Buffer.concat([integer(2, 15), nested(7, integer(1, 1))]);
  const run = await imported({
    "a/events.out.tfevents.1": crashed,
    "a/events.out.tfevents.2": eventFile(purge, ...losses([30], () => 1)),
    "b/events.out.tfevents.1": crashed,
  });
  expect(await checkRun(run)).toMatchObject({
    findings: [{ key: "b/loss" }],
    abandoned: [{ findings: [{ key: "a/loss" }] }],
  });
});

test("folders give ranks, and values without steps are numbered", async () => {
  const file = (loss) => eventFile(...losses([0, 0, 0], () => loss));
  const run = await imported({
    "rank_0/val/events.out.tfevents.1": file(1),
    "rank1/val/events.out.tfevents.1": file(2),
    "fox-rank-2/events.out.tfevents.1": file(3),
  });
  const step = await readStep(run, 2);
  expect([step.ranks, logValues(step)]).toEqual([[0, 1, 2], { "val/loss": [1, 2], "fox/loss": [3] }]);
});

test("sounds and TensorFlow 2's histograms are imported", async () => {
  const made = newRun();
  const sound = probe({ dtype: "float32", shape: [3], data: Float32Array.of(0, 0.5, 0) }, { sampleRate: 8000 });
  const wav = readFileSync(join(made, itemsOf(await (await openRecorder(made)).save(0, { sound }))[0].file));
  const rows = nested(8, integer(1, 2), nested(4, Buffer.from(Float64Array.of(0, 2, 3, 2, 4, 1).buffer)));
  const events = [
    event(1, "a", nested(6, nested(4, wav))),
    event(1, "b", plugin("audio"), strings(wav, "")),
    event(1, "h", plugin("histograms"), rows),
  ];
  const step = await readStep(await imported({ "events.out.tfevents.1": eventFile(...events) }), 1);
  expect([...itemsOf(step, "a"), ...itemsOf(step, "b")]).toMatchObject(
    new Array(2).fill({ sampleRate: 8000, max: 0.5 }),
  );
  expect(logValues(step).h).toEqual({
    min: 0,
    mean: 1.5,
    max: 4,
    buckets: [
      [2, 3],
      [4, 1],
    ],
  });
});

test("two work folders with the same step do not replace each other", async () => {
  const run = newRun();
  const source = folderWith({
    "a/train_probe/step-1/meta.json": '{"loss":NaN}',
    "b/train_probe/step-1/meta.json": '{"loss":1}',
  });
  expect((await importRun(source, run)).warnings).toMatchObject([{ code: "repeated_step" }]);
  expect((await checkRun(run)).findings).toMatchObject([{ kind: "non_finite" }]);
});

test("SCEPTER's folders keep their ranks, labels, counts and NaN, wherever they have been moved", async () => {
  const [step, elsewhere] = ["eval_probe/step-100", "oss://bucket/work/eval_probe/step-100"];
  const names = {
    batch: ["M_b_step_100/probe_0_0_[1_8_6_3].jpg", "M_b_step_100/probe_1_0_[1_8_6_3].webp"],
    rows: ["M_r_step_100/0_1_0_probe_0_[8_6_3].jpg", "M_r_step_100/0_1_1_probe_0_[8_6_3].jpg"],
    array: "M_a_step_100_1_2_6_8_3.npy",
  };
  const full = (name) => `${elsewhere}/${name}`;
  const meta = {
    M_b: { ori_file: names.batch.map((name) => [full(name)]) },
    M_r: {
      ori_file: [[...names.rows, "../../gone_probe_0_[8_6_3].jpg"].map(full)],
      html: full("M_r_step_100_probe.html"),
    },
    M_a: full(names.array),
    M_loss: [1.5, "bare"],
    M_note: "NaN stays text",
    M_distribute: { M_class: { cat: 5, dog: 5 } },
    M_norm_distribute: { M_class: { cat: 0.5, dog: 0.5 } },
  };
  const pictures = await Promise.all(
    [...names.batch, ...names.rows].map(async (name, seed) => [`${step}/${name}`, await picture("jpeg", seed)]),
  );
  const source = folderWith({
    ...Object.fromEntries(pictures),
    [`${step}/${names.array}`]: readFileSync(fixture("batch_bhwc_u8.npy")),
    [`${step}/meta.json`]: JSON.stringify(meta).replace('"bare"', "NaN"),
    [`${step}/M_r_step_100_probe.html`]:
      '<strong>0-0|a &lt;b&gt;<strong><strong>0-1<strong><textarea rows="16">a long\nprompt</textarea><br><font size="4"><strong>0-1<strong>',
    "eval_probe/step-20/meta.json": JSON.stringify({ M_distribute: { M_class: { cat: 4 } } }),
  });
  symlinkSync(join(source, step), join(source, "eval_probe/step-last"));
  const run = newRun();
  expect(await importRun(source, run)).toMatchObject({ steps: 2, files: 5, warnings: [{ code: "missing_file" }] });

  const merged = await readStep(run, 100, { phase: "eval" });
  const outline = (key) =>
    merged.keys
      .find((one) => one.key === key)
      .entries.flatMap(({ rank, items }) => items.map(({ file, label }) => [rank, file.split(".").at(-1), label]));
  expect(["M_a", "M_b", "M_r"].map(outline)).toEqual([
    [[1, "npy", undefined]],
    [
      [0, "jpg", undefined],
      [1, "jpg", undefined],
    ],
    [
      [1, "jpg", "a <b>"],
      [1, "jpg", "a long\nprompt"],
    ],
  ]);
  expect(merged.keys.find(({ key }) => key === "M_distribute/M_class")).toMatchObject({
    categories: [{ share: 0.5 }, { share: 0.5 }],
    entries: [
      {
        counts: [
          ["cat", 1],
          ["dog", 5],
        ],
      },
    ],
  });
  expect((await checkRun(run)).findings).toMatchObject([{ kind: "non_finite", key: "M_loss", ranks: [1] }]);
});

test.each([
  ["nothing_to_import", { "notes.txt": "" }],
  ["empty_file", { "events.out.tfevents.1": "" }],
  ["wrong_format", { "events.out.tfevents.1": "not an event file at all" }],
  ["wrong_format", { "train_probe/step-1/meta.json": "[1" }],
])("a source with nothing usable is refused with %s, and makes no run", async (code, files) => {
  const [source, run] = [folderWith(files), newRun()];
  await expect(importRun(source, run)).rejects.toMatchObject({ code, message: expect.stringContaining(source) });
  expect(readdirSync(dirname(run))).toEqual([]);
});
