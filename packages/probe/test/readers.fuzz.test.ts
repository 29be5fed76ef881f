import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isDiagError } from "@diag/calls";
import { mutatedBytes, mutatedTokens } from "@diag/testing";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { dryReader } from "../src/draft-pending.ts";
import { parsePythonJson } from "../src/formats/scepter.ts";
import { parseEvent } from "../src/formats/tensorboard/summaries.ts";
import { folderStore } from "../src/node/store/folder-store.ts";
import { Survey } from "../src/survey.ts";
import { event, float, integer, nested, plugin, strings } from "./event-files.ts";
import { fixture } from "./tensors.ts";

const numRuns = Number(process.env.DIAG_FUZZ_RUNS ?? 300);

test("a damaged event is read or left out", () => {
  const whole = Buffer.concat([
    event(3, "a", float(2, 1)),
    event(3, "b", plugin("images"), strings("1", "1", "x")),
    event(3, "c", nested(5, nested(6, "12345678"))),
    event(3, "d", nested(8, integer(1, 1), nested(4, "1234"))),
  ]);
  return fc.assert(
    fc.property(
      mutatedBytes(whole),
      (payload) => (parseEvent(Buffer.from(payload), new Map(), "", new Set())?.step ?? 0) >= 0,
    ),
    { numRuns },
  );
});

test("damaged JSON from Python is read or refused", () =>
  fc.assert(
    fc.property(mutatedTokens('{"a": [NaN, -Infinity, "NaN \\" x"], "b": {"c": Infinity}}'), (text) => {
      try {
        return parsePythonJson(text, "meta.json") !== undefined;
      } catch (error) {
        return isDiagError(error);
      }
    }),
    { numRuns },
  ));

test.each([
  ["eval", 100],
  ["train", 0],
])("a damaged record of the %s phase is read, or is a warning", (phase, step) => {
  const [run, folder] = [fixture("run-version-1"), `${phase}/step-${step}`];
  const path = `${folder}/${readdirSync(join(run, folder)).find((name) => name.endsWith(".json"))}`;
  const store = folderStore(run);
  const property = fc.asyncProperty(mutatedTokens(readFileSync(join(run, path), "utf8")), async (text) => {
    const damaged = { ...store, read: async (wanted) => (wanted === path ? Buffer.from(text) : store.read(wanted)) };
    const survey = new Survey(dryReader(damaged), { withCharts: true });
    survey.locations = [{ phase, step, folders: [folder] }];
    const { ranks } = await survey.readFolder(survey.locations[0]);
    expect(ranks.length + (await survey.readStep(phase, step)).warnings.length).toBe(1);
    expect(survey.overview(await survey.judge({})).phases).toHaveProperty(phase);
  });
  return fc.assert(property, { numRuns });
});
