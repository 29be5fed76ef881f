import { readFileSync } from "node:fs";
import { describeWith, openPage, pageFaults, programPath, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { diagnoseJob, watchJob } from "../../src/index.ts";
import { startRealJob } from "../support/real-job.ts";
import { serve, untilTestEnds } from "../support/until-test-ends.ts";

const start = (name: string, legacyStore = false) =>
  untilTestEnds(startRealJob(programPath("torch"), name, legacyStore));
const fault = (cause: string, rank: number, silentRanks = []) => ({
  status: "fault",
  suspectRanks: [],
  findings: [{ cause, culpritRanks: [rank] }],
  live: { progress: "stuck", silentRanks },
});

const VERDICTS = {
  running: { status: "healthy", live: { progress: "moving" } },
  straggler: fault("not_issued", 2),
  tp_dp_hang: fault("not_issued", 3),
  gil_held: fault("not_issued", 2, [{ reason: "lock_held", ranks: [2] }]),
  missing_dump: fault("unresponsive", 1, [{ reason: "frozen", ranks: [1] }]),
  p2p_hang: fault("p2p_not_sent", 1),
};

describeWith(["torch", "py-spy"], "real PyTorch jobs", () => {
  const runs = Object.keys(VERDICTS).flatMap((name) => [
    [name, "libuv"],
    [name, "legacy"],
  ]);

  test.each(runs)("%s on the %s store", async (name, server) => {
    const { store } = await start(name, server === "legacy");
    expect(await diagnoseJob({ store })).toMatchObject(VERDICTS[name]);
  });

  test.each([
    ["killed", 1],
    ["killed_in_groups", 3],
  ])("%s names the rank whose process is gone", async (name, rank) => {
    const { store } = await start(name);
    const verdict = fault("unresponsive", rank, [{ reason: "gone", ranks: [rank] }]);
    expect(await diagnoseJob({ store })).toMatchObject(verdict);
    expect(await (await fetch(`${await serve({ store })}/index.json`)).json()).toMatchObject(verdict);
  });

  test("a main thread that faulthandler leaves out is read by py-spy, or else its rank is not blamed", async () => {
    const { store } = await start("many_threads");
    expect(await diagnoseJob({ store })).toMatchObject(fault("p2p_not_sent", 1));
    // A request that another site causes may not run py-spy.
    const page = await fetch(`${await serve({ store })}/index.json`, { headers: { "sec-fetch-site": "cross-site" } });
    expect(await page.json()).toMatchObject({ status: "undecided", culpritRanks: [], suspectRanks: [1, 2] });
  });

  test("a hung pipeline points to the stage that does not wait", async () =>
    expect(await diagnoseJob({ store: (await start("pipeline_hang")).store })).toMatchObject({
      status: "undecided",
      suspectRanks: [1],
      openQuestions: [{ code: "stacks_only", waitingRanks: [0, 2] }],
    }));

  test("a rank that holds the lock still answers after many watch rounds", async () => {
    const { store, workers } = await start("gil_held");
    const options = { store, outDir: scratchDir(), dumps: ["stacks"], intervalMs: 1, stallMs: 1000 };
    const { stalls } = await watchJob({ ...options, rounds: 40 });
    expect(stalls[0].analysis.findings[0].culprits).toMatchObject([{ rank: 2, currentFrame: { name: "gil_held" } }]);
    expect(
      await (await fetch(`${workers[2]}/handler/ping`, { method: "POST", signal: AbortSignal.timeout(10_000) })).text(),
    ).toBe("pong");
  });
});

describeWith(["torch", "py-spy", "chromium"], "the pages of a real job", () => {
  test("each works in Chromium", async () => {
    const { page, errors } = await openPage(await serve({ store: (await start("tp_dp_hang")).store }));
    const main = () => page.locator("main").innerText();
    const follow = async (link) => {
      await Promise.all([page.waitForEvent("load", { timeout: 60_000 }), link.click({ timeout: 60_000 })]);
      return main();
    };
    const visit = (path: string) => follow(page.locator(`nav a[href="${path}"]`));
    expect(await main()).toMatch(/Rank 3 .* never issued all_reduce #4/);

    await visit("/stacks");
    expect(await page.locator(".odd", { hasText: "next_batch_forever" }).innerText()).toContain("Rank 3");
    expect(await follow(page.locator(".odd a", { hasText: "3" }))).toMatch(/Rank 3: http.*most recent call first/s);

    expect(await visit("/pyspy_dump")).toContain("next_batch_forever");
    await page.getByLabel("Ranks").fill("0");
    await page.getByLabel("Native frames").check();
    expect(await follow(page.getByRole("button", { name: "Show" }))).toContain("libtorch");

    await visit("/fr_trace");
    expect(await page.locator("tr.bad").first().innerText()).toMatch(/false.*gloo:all_reduce/s);
    expect((await page.locator("tr.bad").first().boundingBox()).y).toBeLessThan(900);
    expect(await visit("/fr_trace_json")).toContain('"profiling_name": "gloo:barrier"');
    expect(await visit("/wait_counters")).toMatch(/Rank 0\tRank 1.*pytorch.wait_counter.*on rank/s);
    expect(await pageFaults(page)).toEqual([]);
    expect(await visit("/tcpstore")).toContain("debug_server/rank3: b'http://127.0.0.1:");
    for (const path of [
      "/fr_trace_nccl",
      "/fr_trace_nccl_json",
      "/torchcomms_fr_trace",
      "/torchcomms_fr_trace_json",
      "/torchcomms_health_check",
    ]) {
      expect(await page.locator(`nav a[href="${path}"]`).count()).toBe(0);
      expect(await (await fetch(new URL(path, page.url()))).text()).toContain("The workers have no handler named");
    }

    expect(await visit("/profile")).not.toContain("Download");
    await page.getByRole("button", { name: "Start profiling" }).click();
    await page.getByText("Download").first().waitFor({ timeout: 60_000 });
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("link", { name: "Download" }).first().click(),
    ]);
    expect(JSON.parse(readFileSync(await download.path(), "utf8"))).toHaveProperty("traceEvents");
    // A stand-in for Perfetto's window, so that the test stays offline.
    await page.evaluate(() => {
      window.open = () => ({
        postMessage(message, origin) {
          if (message === "PING") dispatchEvent(new MessageEvent("message", { data: "PONG", origin }));
          else
            document.title = `${origin} ${"traceEvents" in JSON.parse(new TextDecoder().decode(message.perfetto.buffer))}`;
        },
      });
    });
    await page.getByRole("button", { name: "Open in Perfetto" }).first().click();
    await page.getByText("is open in Perfetto").waitFor();
    expect(await page.title()).toBe("https://ui.perfetto.dev true");
    expect(errors).toEqual([]);
  });
});
