import { execFileSync } from "node:child_process";
import { cpSync, globSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { demoPath, describeWith, openInFirefox, openPage, pageFaults, runDiag, scratchDir } from "@diag/testing";
import { beforeAll, expect, test } from "vitest";
import { CLOSED, traceback } from "../../flight-recorder/test/support/log-texts.ts";

const HANG = "Rank 3 never issued all_reduce #4 in group 2 (tp).";
const DIVERGENCE = /^The runs first diverge at attn_out/;
let index: string;

beforeAll(async () => {
  const site = mkdtempSync(join(tmpdir(), "diag-web-"));
  expect(await runDiag(["web", "--out", site])).toMatchObject({ exitCode: 0, stderr: "" });
  index = join(site, "index.html");
  return () => rmSync(site, { recursive: true });
});

async function open() {
  const { page, errors } = await openPage(index);
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  const answers = (expected) =>
    expect
      .poll(() => page.locator("#result .answer").allInnerTexts(), { timeout: 40_000 })
      .toEqual([expect.stringMatching(expected)]);
  return { page, errors, requests, answers };
}

describeWith(["chromium"], "the web page, from disk", () => {
  test("answers each example as the command does, and asks no server", async () => {
    const { page, errors, requests, answers } = await open();
    const expected = { flight: "never issued", tensor: DIVERGENCE, att: /cycles/, bench: /slower/, probe: /NaN/ };
    for (const [tool, answer] of Object.entries(expected)) {
      await page.getByRole("button", { name: `Try the ${tool} example` }).click();
      await answers(answer);
      if (tool !== "probe") await page.frameLocator("iframe").locator("h1").first().waitFor();
    }
    expect([requests.filter((url) => !url.startsWith("blob:")), await pageFaults(page), errors]).toEqual([[], [], []]);
  });

  test("takes loose files and an archive, and its report works in the frame", async () => {
    const { page, answers } = await open();
    await page.setInputFiles("#files", globSync(demoPath("flight", "*")));
    await answers("Rank 3 never");
    expect(await page.locator("#result pre").textContent()).toBe(
      (await runDiag(["flight", "analyze", demoPath("flight")])).stdout,
    );
    await page.frameLocator("iframe").locator(".rank-map [data-rank='2']").click();
    await page.frameLocator("iframe").locator("details[open]", { hasText: "Rank 2" }).waitFor();

    const archive = join(scratchDir(), "runs.tar.gz");
    execFileSync("tar", ["czf", archive, "-C", demoPath("tensor"), "."]);
    await page.setInputFiles("#files", archive);
    await answers(DIVERGENCE);
  });

  test("takes two folders one after the other, and asks what a mixed one is", async () => {
    const { page, answers } = await open();
    await page.setInputFiles("#folder", demoPath("tensor", "baseline"));
    await answers("Now give the target");
    await page.setInputFiles("#folder", demoPath("tensor", "target"));
    await answers(DIVERGENCE);
    await page.setInputFiles("#files", [demoPath("flight", "trace_rank_0"), demoPath("bench", "saved.json")]);
    await answers("several kinds");
    await page.getByRole("button", { name: "benchmark results" }).click();
    await answers("slower");
  });

  test("takes a dropped file and a pasted log, whose text stays text", async () => {
    const { page, answers } = await open();
    const log = (error) => traceback(0, CLOSED) + traceback(1, `KeyError: ${error}`);
    const send = (type, text) =>
      page.evaluate(
        ([type, text]) => {
          const data = new DataTransfer();
          if (type === "drop") data.items.add(new File([text], "job.log"));
          else data.setData("text", text);
          const Kind = type === "drop" ? DragEvent : ClipboardEvent;
          document.body.dispatchEvent(new Kind(type, { dataTransfer: data, clipboardData: data, bubbles: true }));
        },
        [type, text],
      );
    await send("drop", log("<img src=x>"));
    await answers("Rank 1 crashed: KeyError: <img src=x>");
    await send("paste", log("pasted").trim());
    await answers("Rank 1 crashed: KeyError: pasted");
    await send("paste", "shopping list");
    await answers("has no line that is known");
  });

  test("takes real files and folders that are dropped, also onto a report", async () => {
    const { page, answers } = await open();
    const devTools = await page.context().newCDPSession(page);
    const drop = async (...files) => {
      const data = { items: [], files, dragOperationsMask: 1 };
      const send = (type) => devTools.send("Input.dispatchDragEvent", { type, x: 600, y: 400, data });
      // While files hover, a browser enters whichever frame is under them now.
      const hover = async () => {
        await send("dragEnter");
        await send("dragOver");
        return page.locator("body.dragging").count();
      };
      await expect.poll(hover, { timeout: 20_000 }).toBe(1);
      await page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted))));
      await hover();
      await send("drop");
    };
    const reportShows = () => page.frameLocator("iframe").locator("h1").first().waitFor();
    const runs = scratchDir();
    cpSync(demoPath("tensor", "baseline"), join(runs, "before"), { recursive: true });
    cpSync(demoPath("tensor", "target"), join(runs, "after"), { recursive: true });
    await drop(runs);
    await answers(/the target is the baseline times 2/);
    await reportShows();
    await drop(...globSync(demoPath("flight", "*")));
    await answers("Rank 3 never");
    await reportShows();
    await drop(demoPath("tensor", "target"), demoPath("tensor", "baseline"));
    await answers(DIVERGENCE);

    const packed = join(scratchDir(), "runs.tar.xz");
    writeFileSync(packed, Buffer.from("fd377a585a000004", "hex"));
    await drop(packed);
    await answers(/^runs\.tar\.xz: does not look like .* only tar, gzip and zip/);
  });

  test("names a damaged file, and can be cancelled", async () => {
    const { page, answers } = await open();
    const cut = join(scratchDir(), "cut.pt");
    writeFileSync(cut, readFileSync(demoPath("probe", "step-0.pt")).subarray(0, 500));
    await page.setInputFiles("#files", cut);
    await answers(/^cut\.pt: /);
    // In one turn of the page, so that no answer can come between.
    await page.evaluate(() => ["[data-example='1']", "#cancel"].map((one) => document.querySelector(one).click()));
    await answers("Cancelled");
    expect(await page.locator("#working").isVisible()).toBe(false);
  });
});

describeWith(["firefox-esr"], "the web page in Firefox", () => {
  test("takes chosen files", async () => {
    const { page, errors } = await openInFirefox(index);
    await (await page.$("#files")).uploadFile(...globSync(demoPath("flight", "*")));
    const answer = await page.waitForSelector("#result .answer", { timeout: 60_000 });
    expect([await answer.evaluate((one) => one.textContent), errors]).toEqual([HANG, []]);
  });
});
