import { demoPath, describeWith, runCoreInBrowser } from "@diag/testing";
import { expect, test } from "vitest";
import * as library from "../src/index.ts";
import { fixture } from "./support/dumps.ts";

async function everything(api, input) {
  const dumps = await api.loadDumps(input);
  const [analysis, tables] = [await api.analyzeDumps(dumps), await api.tabulateDumps(dumps)];
  return {
    analysis,
    tables,
    entries: api.formatEntries(await api.listEntries(dumps)),
    text: api.formatAnalysis(analysis, { color: true }),
    page: api.renderAnalysis(analysis),
  };
}

describeWith(["chromium"], "the core in Chromium", () => {
  test.each([demoPath("flight"), fixture("bundle-v1")])("gives Node's results for %s", async (folder) => {
    const expected = await everything(library, folder);
    expect(expected.analysis.status).toBe("fault");
    expect(await runCoreInBrowser("flight-recorder", folder, everything)).toEqual(expected);
  });
});
