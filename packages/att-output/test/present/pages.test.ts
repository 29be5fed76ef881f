import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeWith, openPage, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { buildTimeline } from "../../src/analyse/shape/timeline.ts";
import { diffTraces, formatDiff, formatReport, renderDiff, reportTrace, writePerfettoTrace } from "../../src/index.ts";
import { withSpool } from "../../src/model/storage/spool.ts";
import { WaveStore } from "../../src/model/storage/wave-store.ts";
import { Wave } from "../../src/model/wave.ts";
import { codeOf, demo, ENTRY, readJson, straightWave, streamOf } from "../captures.ts";

const HOSTILE = '</script><img src=x onerror="alert(1)">\x1b[2J';
const before = demo("synthetic-before");

function hostileTrace(stall) {
  const code = codeOf([[`v_nop ${HOSTILE}`, `${HOSTILE}:1`], "s_endpgm"], { name: HOSTILE });
  const occupancy = { t: "occupancy", rows: [[100, 0, 0, 0, 1, 1, ENTRY, 0, 0, 0, 0, 0]] };
  const waves = [0, 1].map((simd) => straightWave(code, { 1: stall }, { simd }));
  return streamOf(code, [...waves, occupancy, { t: "warning", code: "trap", message: HOSTILE }]);
}

function open(markup) {
  const path = join(scratchDir(), "page.html");
  writeFileSync(path, markup);
  return openPage(path);
}

test("hostile names stay text in a terminal", async () => {
  const report = await reportTrace(hostileTrace(0));
  const texts = ["instruction", "source", "loop", "category"].map((by) => formatReport(report, { by }));
  for (const text of [...texts, formatDiff(await diffTraces(hostileTrace(0), hostileTrace(90)))]) {
    expect(text).toContain("\\x1b[2J");
    expect(text).not.toContain("\x1b");
  }
});

test("the Perfetto trace has every wave and instruction, nested, on one clock", async () => {
  const out = join(scratchDir(), "trace.json.gz");
  expect(await writePerfettoTrace(before, out)).toEqual({ warnings: [] });
  const { traceEvents } = readJson(out);
  const { wave: waves, instruction: instructions, state: states } = Object.groupBy(traceEvents, ({ cat }) => cat);
  expect([waves.length, instructions.length, states.length]).toEqual([16, 4816, 4832]);
  const [{ pid, tid, ts, dur }] = waves;
  const inside = instructions.filter((event) => event.pid === pid && event.tid === tid);
  expect([inside[0].ts >= ts, inside.at(-1).ts + inside.at(-1).dur <= ts + dur + 1e-9]).toEqual([true, true]);
  // Both engines start their waves at the same cycle of their own, and engine 1's clock began 10 ticks of 21 cycles later.
  expect(waves[8].ts - ts).toBeCloseTo(0.21);
  expect(traceEvents.some(({ ph }) => ph === "C")).toBe(true);
});

test("a timeline too long to draw is summed up, and keeps the time in each state", () =>
  withSpool(undefined, async (spool) => {
    const wave = new Wave();
    for (let index = 0; index < 2e6; index++) wave.addState(2 + (index % 2), 1 + (index % 2));
    const store = new WaveStore(spool, spool);
    store.add(0, wave);
    const { isExact, lanes } = await buildTimeline(
      store,
      () => 0,
      async () => undefined,
    );
    const { states } = lanes[0].waves[0];
    const cyclesIn = (state) => states.reduce((sum, entry) => sum + (entry % 8 === state ? entry >> 3 : 0), 0);
    expect([isExact, states.length <= 800_000, cyclesIn(2), cyclesIn(3)]).toEqual([false, true, 1e6, 2e6]);
  }));

describeWith(["chromium"], "pages in a browser", () => {
  test("hostile names stay text", async () => {
    const { page, errors } = await open(
      renderDiff(await diffTraces(hostileTrace(0), hostileTrace(90), { pictures: true })),
    );
    expect([await page.locator("img").count(), errors]).toEqual([0, []]);
    for (const part of [".isa", ".of-line", ".step-list", ".of-step", ".source", "#aligned", ".of-pair"])
      expect(await page.textContent(part)).toContain("onerror=");
  });
});
