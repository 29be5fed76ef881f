import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeWith, openPage, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { buildTimeline } from "../../src/analyse/shape/timeline.ts";
import {
  diffTraces,
  formatDiff,
  formatReport,
  renderDiff,
  renderReport,
  reportTrace,
  writePerfettoTrace,
} from "../../src/index.ts";
import { withSpool } from "../../src/model/storage/spool.ts";
import { WaveStore } from "../../src/model/storage/wave-store.ts";
import { Wave } from "../../src/model/wave.ts";
import { codeOf, demo, ENTRY, readJson, straightWave, streamOf } from "../captures.ts";

const HOSTILE = '</script><img src=x onerror="alert(1)">\x1b[2J';
const [before, after] = [demo("synthetic-before"), demo("synthetic-after")];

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
  test("the report links waits, loads and source, and its timeline zooms by keyboard", async () => {
    const { page, errors } = await open(
      renderReport(await reportTrace(before, { pictures: true, sourceRoots: [demo()] })),
    );
    expect(await page.textContent("h1")).toMatch(/^Bound by memory latency/);
    expect(await page.textContent(".source .related")).toContain("float4 x = a[i];");
    await page.focus(".isa");
    for (let step = 0; step < 3; step++) await page.keyboard.press("ArrowDown");
    expect(await page.textContent(".source .related")).toContain("sum +=");
    expect(await page.getAttribute(".arrows .related", "data-ends")).toBe("9 8");

    const picture = () => page.$eval("canvas", (canvas) => canvas.toDataURL());
    await page.waitForSelector("output:text('cycles 1,000 to 29,402')");
    const whole = await picture();
    await page.press("canvas", "+");
    await page.waitForSelector("output:text('cycles 8,101 to 22,302')");
    expect(await picture()).not.toBe(whole);
    expect(errors).toEqual([]);
  });

  test("the diff shows both sides", async () => {
    const { page, errors } = await open(renderDiff(await diffTraces(before, after, { pictures: true })));
    const counts = await Promise.all(
      [".run canvas", ".aligned .added", ".aligned .removed"].map((part) => page.locator(part).count()),
    );
    expect([counts, errors]).toEqual([[2, 3, 2], []]);
  });

  test("hostile names stay text", async () => {
    const { page, errors } = await open(
      renderDiff(await diffTraces(hostileTrace(0), hostileTrace(90), { pictures: true })),
    );
    expect([await page.locator("img").count(), errors]).toEqual([0, []]);
    expect(await page.textContent(".isa .rows")).toContain("<img src=x");
  });
});
