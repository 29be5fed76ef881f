import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeWith, openInFirefox, openPage, pageFaults, scratchDir } from "@diag/testing";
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
import { fixture, makeDump, makeJob, range, stragglerJob } from "../support/dumps.ts";
import { toJson } from "../support/encode-dump.ts";
import { CLOSED, traceback } from "../support/log-texts.ts";
import { serve, startStuckWorkers } from "../support/until-test-ends.ts";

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
    expect(await page.locator("*").count()).toBeLessThan(3000);
    await page.getByLabel("Open rank").fill("9999");
    await page.keyboard.press("Enter");
    expect(await page.locator("details[open]").innerText()).toMatch(/^Ranks .*Last operations/s);
    expect([await pageFaults(page), errors]).toEqual([[], []]);
  });

  test("opens any rank from the map, keeps it in the address, and closes it on Back", async () => {
    const { page } = await open(stragglerJob(64, 13));
    expect(await page.locator("main").innerText()).toContain("These are 16 of 64 ranks");
    await page.locator(".rank-map [data-rank='40']").click();
    expect(await page.locator("details[open]").innerText()).toMatch(/^Ranks 0-12, 14-63 in all_reduce #3/);
    await page.locator(".rank-map .culprit").click();
    await page.reload();
    expect(await page.locator("details[open]").innerText()).toMatch(/^Rank 13 last issued all_reduce #2/);
    await page.goBack();
    await expect.poll(() => page.locator("details[open]").innerText()).toMatch(/^Ranks 0-12/);
  });

  test("gives a rank's log lines and its whole stack", async () => {
    const log = join(scratchDir(), "job.log");
    writeFileSync(log, traceback(0, CLOSED) + traceback(1, "KeyError: 7"));
    const { page } = await open(log);
    await page.locator(".rank-map [data-rank='1']").click();
    expect(await page.locator("details[open]").innerText()).toMatch(/job.log:12: KeyError: 7.*step .*<module>/s);
  });
});

describeWith(["firefox-esr"], "the HTML report in Firefox", () => {
  test("opens a rank", async () => {
    const path = join(scratchDir(), "report.html");
    writeFileSync(path, renderAnalysis(await analyzeDumps(fixture("pytorch-2.14/tp_dp_hang"))));
    const { page, errors } = await openInFirefox(path);
    await page.click(".rank-map [data-rank='2']");
    expect([await page.$eval("details[open]", (one) => one.textContent), errors]).toEqual([
      expect.stringMatching(/^Rank 2.*sync_grads/s),
      [],
    ]);
  });
});

describeWith(["chromium"], "the front page of serve", () => {
  test("follows a job from health through a hang to its end, and then keeps the last verdict", async () => {
    let step = 0;
    const moving = (response) =>
      response.end(toJson(makeDump({ groups: { 0: range(3) } }, [{ seq: ++step, record_id: step }])));
    const workers = await startStuckWorkers(() => ({ dump_nccl_trace_json: moving }));
    const { page } = await openPage(await serve({ workers: workers.map(({ url }) => url) }));
    const shows = (pattern) =>
      expect.poll(() => page.locator("main").innerText(), { timeout: 60_000 }).toMatch(pattern);
    await shows(/As of \d{4}.*the job is moving/s);
    for (const { rank, data } of stragglerJob(3, 1)) workers[rank].handlers.dump_nccl_trace_json = toJson(data);
    await shows(/Rank 1 .*never issued/);
    await page.getByLabel("Open rank").fill("1");
    await page.keyboard.press("Enter");
    await Promise.all(workers.map((worker) => worker.stop()));
    await shows(/The job does not answer.*last showed.*Rank 1 /s);
    expect(await page.innerText("#stale")).toBe(
      `The job does not answer, so this page is not current. It is as of ${await page.innerText("h2 time")}.`,
    );
    expect([await page.inputValue("#rank:focus"), await page.innerText("details[open] b")]).toEqual(["1", "Rank 1"]);
    for (const key of ["Backspace", "2", "Enter"]) await page.keyboard.press(key);
    expect(await page.locator("details[open] summary b").allInnerTexts()).toEqual(["Ranks 0, 2"]);
  });

  test("says in sight that it is not current: under a selection, and when the server hangs or is gone", async () => {
    const { page } = await openPage(await serve({ workers: (await startStuckWorkers()).map(({ url }) => url) }));
    const says = (pattern) => expect.poll(() => page.textContent("#stale"), { timeout: 60_000 }).toMatch(pattern);
    await page.setViewportSize({ width: 400, height: 300 });
    await page.locator("h1").selectText();
    await page.evaluate("scrollTo(0, 500)");
    await says(/^Paused while text is selected.* as of \d{4}/);
    const { y, height } = await page.locator("#stale").boundingBox();
    expect(y + height).toBeCloseTo(300);

    const held = new Promise((resolve) => page.route("**", resolve));
    await page.evaluate("getSelection().empty()");
    const request = await held;
    await page.clock.setFixedTime(Date.now() + 60_000);
    await says(/refresh is overdue/);
    await request.abort();
    await says(/serve does not answer/);
  });
});
