import { demoPath, describeWith, runCoreInBrowser } from "@diag/testing";
import { expect, test } from "vitest";
import * as library from "../src/index.ts";
import { floats, newRun, pendingRun, ramp } from "./tensors.ts";

async function checked(api, run) {
  const check = await api.checkRun(run);
  return { check, text: api.formatResult(check) };
}

describeWith(["chromium"], "the core in Chromium", () => {
  test("checks and reads the demo's run as Node does", async () => {
    const run = newRun();
    for (const step of [0, 500, 1000])
      await library.addFile(run, demoPath("probe", `step-${step}.pt`), { key: "samples", kind: "image", step });
    const expected = await checked(library, run);
    expect(expected.check.status).toBe("fault");
    expect(await runCoreInBrowser("probe", run, checked)).toEqual(expected);
    expect(await runCoreInBrowser("probe", run, (core, folder) => core.readStep(folder, 500))).toEqual(
      await library.readStep(run, 500),
    );
  });

  test("looks into raw tensors", async () => {
    const run = pendingRun([{ x: ramp(0, 1) }, { x: floats([8, 8], () => 0.5) }]);
    const expected = await checked(library, run);
    expect(expected.check.findings).toMatchObject([{ kind: "blank", firstStep: 1 }]);
    expect(await runCoreInBrowser("probe", run, checked)).toEqual(expected);
  });
});
