import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeWith, openPage, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import {
  analyzeDumps,
  formatAnalysis,
  formatEntries,
  formatTables,
  listEntries,
  renderAnalysis,
  tabulateDumps,
  writePerfettoTrace,
} from "../../src/index.ts";
import { fixture, makeDump, makeJob, range } from "../support/dumps.ts";

const HOSTILE = '\x1b[2J<img src=x onerror="alert(1)">';

function hostileJob() {
  const entry = {
    process_group: ["0", HOSTILE],
    dtype: HOSTILE,
    frames: [{ name: HOSTILE, filename: `${HOSTILE}.py`, line: 1 }],
  };
  return makeJob([[entry, { ...entry, done: false }], [entry]]).map((dump) => ({ ...dump, host: HOSTILE }));
}

/** 10,000 ranks in groups of eight. Every hundredth group has a straggler, and the rest wait in the default group. */
function largeJob() {
  const dump = (first: number, entries) =>
    makeDump({ groups: { 0: [], [1 + first / 8]: range(8).map((offset) => first + offset) } }, entries);
  return range(10_000).map((rank) => {
    const first = rank - (rank % 8);
    const own = { group: String(1 + first / 8) };
    const last = first % 800 > 0 ? [own, { done: false }] : rank % 8 === 3 ? [] : [{ ...own, done: false }];
    return { rank, host: `node${first / 8}`, data: dump(first, [own, {}, ...last]) };
  });
}

test("names cannot drive a terminal", async () => {
  const dumps = hostileJob();
  for (const text of [
    formatAnalysis(await analyzeDumps(dumps)),
    formatTables(await tabulateDumps(dumps)),
    formatEntries(await listEntries(dumps), { stacks: true }),
  ]) {
    expect(text).toContain("\\x1b[2J");
    expect(text).not.toContain("\x1b");
  }
});

test("the trace has a track for each group, with unfinished collectives running to its end", async () => {
  const path = join(scratchDir(), "trace.json");
  await writePerfettoTrace(fixture("pytorch-2.14/tp_dp_hang"), path);
  const { traceEvents } = JSON.parse(readFileSync(path, "utf8"));
  expect(traceEvents.filter(({ name }) => name === "thread_name")).toHaveLength(12);
  expect(traceEvents.filter(({ cat }) => cat)).toHaveLength(41);
  const unfinished = traceEvents.filter(({ cat }) => cat === "unfinished");
  expect(unfinished.map(({ name }) => name)).toEqual(["all_reduce #4", "all_reduce #4", "all_reduce #4"]);
  expect(new Set(unfinished.map(({ ts, dur }) => ts + dur)).size).toBe(1);
});

test("the text fits one screen at 10,000 ranks", async () => {
  const text = formatAnalysis(await analyzeDumps(largeJob()));
  expect(text).toMatch(/^13 separate faults/);
  expect(text.split("\n").length).toBeLessThan(45);
});

describeWith(["chromium"], "the HTML report", () => {
  const open = async (dumps) => {
    const path = join(scratchDir(), "report.html");
    writeFileSync(path, renderAnalysis(await analyzeDumps(dumps)));
    return openPage(path);
  };

  test("shows names as text", async () => {
    const { page, errors } = await open(hostileJob());
    expect(await page.locator("h1").innerText()).toContain('<img src=x onerror="alert(1)">');
    expect([await page.locator("img").count(), errors]).toEqual([0, []]);
  });

  test("stays small at 10,000 ranks, with the chain, the map and the timeline", async () => {
    const { page, errors } = await open(largeJob());
    expect(await page.locator(".wait-picture .culprit .name").first().textContent()).toBe("rank 3");
    expect(await page.locator(".rank-map .culprit").count()).toBe(13);
    expect(await page.locator(".timeline .unfinished").count()).toBeGreaterThan(0);
    expect(await page.locator("*").count()).toBeLessThan(2000);
    expect(errors).toEqual([]);
  });
});
