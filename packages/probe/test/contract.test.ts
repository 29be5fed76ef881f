import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { formatOf } from "@diag/io";
import { diskInput } from "@diag/io/node";
import { describeCall, describeFormats, scratchDir } from "@diag/testing";
import { FORMATS } from "../src/core.ts";
import {
  addedSchema,
  addFile,
  checkRun,
  encodeRun,
  exportRun,
  importRun,
  openRecorder,
  pruneRun,
  pruningSchema,
  readStep,
  runCheckSchema,
  serveRun,
  syncRun,
  transferSchema,
} from "../src/index.ts";
import { event, eventFile, float } from "./event-files.ts";
import { bytes, fixture, image, newRun, pendingRun, ramp, recordedRun } from "./tensors.ts";

const input = () =>
  recordedRun([0, 10], 2, (step, rank) => ({ loss: step, x: image(bytes([6, 6, 3], 1 + step + rank)) }));
const counts = ({ steps, files, failed, warnings }) => ({ steps, files, failed, warnings });
const inPlace = { changesInput: true, noPacking: "it changes the run" };

function fileWith(inner, content) {
  const root = join(scratchDir(), "work");
  mkdirSync(dirname(join(root, inner)), { recursive: true });
  writeFileSync(join(root, inner), content);
  return root;
}
const EVENTS = "events.out.tfevents.1.host";
const board = () => fileWith(EVENTS, eventFile(...[0, 1, 2].map((step) => event(step, "loss", float(2, step)))));
const scepter = () => fileWith("eval_probe/step-5/meta.json", '{"loss": 0.25, "prompt": "a fox"}');

describeCall("checkRun", { input, call: checkRun, schema: runCheckSchema });
describeCall("readStep", {
  input,
  call: (run, options) => readStep(run, "last", options),
  noProgress: "it reads one step",
});
describeCall("exportRun", {
  input,
  call: (run, options) => exportRun(run, newRun(), options),
  schema: transferSchema,
  essence: counts,
});
describeCall("syncRun", {
  input,
  call: (run, options) => syncRun(run, newRun(), options),
  schema: transferSchema,
  essence: counts,
});
describeCall("pruneRun", {
  input,
  call: (run, options) => pruneRun(run, { keepLast: 1, apply: true, ...options }),
  schema: pruningSchema,
  ...inPlace,
});
describeCall("encodeRun", {
  input: () => pendingRun([{ x: ramp(0, 1) }]),
  call: encodeRun,
  schema: transferSchema,
  ...inPlace,
});
describeCall("serveRun", {
  input,
  async call(run, options) {
    const viewer = await serveRun(run, options);
    await fetch(viewer.url);
    const step = await (await fetch(`${viewer.url}run-0/train/10.json`)).json();
    const picture = await fetch(`${viewer.url}run-0/${step.keys.at(-1).entries[0].items[0].file}`);
    const seen = { step, picture: Buffer.from(await picture.arrayBuffer()).toString("hex") };
    await viewer.close();
    return { ...seen, warnings: viewer.warnings };
  },
  noProgress: "a server has no end to come nearer to",
});
for (const [name, source] of Object.entries({ TensorBoard: board, SCEPTER: scepter })) {
  describeCall(`importRun from ${name}`, {
    input: source,
    call: (path, options) => importRun(path, newRun(), options),
    schema: transferSchema,
    essence: counts,
  });
}
describeCall("addFile", {
  input: () => fixture("batch_bchw_f32.pt"),
  call: (file, options) => addFile(newRun(), file, { key: "samples", kind: "image", ...options }),
  schema: addedSchema,
  essence: (added) => ({ ...added, files: added.files.length }),
  noProgress: "it adds one tensor",
});
describeCall("openRecorder", {
  call: (_, options) => openRecorder(newRun(), options),
  noProgress: "it only opens the run",
});

describeFormats({
  table: FORMATS,
  samples: {
    "a probe run": async () => ({ input: await input(), file: "probe-run.json" }),
    "a TensorBoard event file": () => ({ input: board(), file: EVENTS }),
    "a SCEPTER probe folder": () => ({ input: scepter(), file: "eval_probe/step-5/meta.json" }),
  },
  rowOf: (file) => formatOf(FORMATS, diskInput(file.replace("/step-5/meta.json", "")))?.name,
  call: (path, row) => (row === "a probe run" ? checkRun(path) : importRun(path, newRun())),
});
