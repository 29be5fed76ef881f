import { readdirSync, readFileSync } from "node:fs";
import { fuzzReader } from "@diag/testing";
import { expect, test } from "vitest";
import { checkRun, formatResult, memoryFolder, memorySource, readStep, runCheckSchema } from "../src/core.ts";
import { findFrames, frameOf, LOG_START } from "../src/formats/log/frames.ts";
import { eventFiles } from "../src/formats/tensorboard/board.ts";
import { readWav } from "../src/formats/wav.ts";
import { event, eventFile, float, nested } from "./event-files.ts";
import { fixture } from "./tensors.ts";

const [NAME] = readdirSync(fixture("run-version-2/numbers")).slice(-1);
const LOG = readFileSync(fixture(`run-version-2/numbers/${NAME}`));
const MARKER = readFileSync(fixture("run-version-2/probe-run.json"));

async function check(log) {
  const run = memoryFolder("run", { "probe-run.json": MARKER, [`numbers/${NAME}`]: log });
  formatResult(runCheckSchema.parse(JSON.parse(JSON.stringify(await checkRun(run)))));
  await readStep(run, "last");
}

test("a damaged log of numbers is checked or refused", () => fuzzReader(LOG, check));

test("so is one whose damage has the right checksums", () =>
  fuzzReader(LOG, (bytes) =>
    check(
      Buffer.concat([
        LOG_START,
        ...findFrames(LOG).payloads.map(({ start, end }) => frameOf(bytes.subarray(start, end))),
      ]),
    ),
  ));

const EVENTS = [
  event(0, "loss", float(2, 1)),
  event(1, "loss", float(2, 0.5)),
  event(1, "w", nested(5, nested(6, "12345678"))),
];

async function readEvents(bytes) {
  const [file] = eventFiles([memorySource("events.out.tfevents.1", bytes)], "", () => {});
  for await (const { step } of file.read()) expect(step).toBeGreaterThanOrEqual(0);
}

test("a damaged event file is read or refused", () => fuzzReader(eventFile(...EVENTS), readEvents));

test("a damaged sound is read or refused", () => {
  const wav = Buffer.from(
    "RIFF,\0\0\0WAVEfmt \x10\0\0\0\x01\0\x02\0\x40\x1f\0\0\0\x7d\0\0\x04\0\x10\0data\x08\0\0\0abcdefgh",
    "latin1",
  );
  return fuzzReader(wav, (bytes) =>
    expect(readWav(bytes, "a.wav").samples.every((one) => Math.abs(one) <= 1)).toBe(true),
  );
});
