import { readdirSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeWith, openInFirefox, openPage, pageFaults, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { compareDumps, renderComparison } from "../../src/index.ts";
import { noise, tensorOf, writeDumps } from "../write-dumps.ts";

const NAMES = Array.from({ length: 300 }, (_, index) => `<img src=x onerror=alert(1)></script>${index}`);
const run = (factor) =>
  new Map(NAMES.map((name, index) => [name, tensorOf([4, 8], (...at) => noise(...at) * (index < 100 ? 1 : factor))]));
const comparing = compareDumps(run(1), run(-1), { pictures: "all" });

function saved(comparison) {
  const path = join(scratchDir(), "report.html");
  writeFileSync(path, renderComparison(comparison));
  return path;
}

describeWith(["chromium"], "the page", () => {
  test("steps back to a passing tensor, keeps it in view under a filter, and keeps names as text", async () => {
    const { page, errors } = await openPage(saved(await comparing));
    expect(await page.textContent("h1")).toContain(`${NAMES[100]}: its sign is flipped`);
    await page.click("#previous");
    expect([await page.textContent("#detail h3"), await page.locator("#detail svg").count()]).toEqual([
      `${NAMES[99]}: passed`,
      7,
    ]);
    await page.check("#only-faults");
    expect(await page.textContent("#range")).toBe("200 of 300, and the chosen one");
    await page.uncheck("#only-faults");
    const [row, pane] = [
      await page.locator("[aria-selected=true]").boundingBox(),
      await page.locator("#rows").boundingBox(),
    ];
    expect(row.y > pane.y && row.y < pane.y + pane.height).toBe(true);
    expect([await page.locator("img").count(), await pageFaults(page), errors]).toEqual([0, [], []]);
  });

  test("opens a tensor from the plot or the list, by keyboard, and Back undoes the jump", async () => {
    const { page } = await openPage(saved(await comparing));
    for (const key of ["Home", "Enter"]) await page.press(".plot [role=application]", key);
    expect(await page.textContent("#detail h3")).toBe(`${NAMES[0]}: passed`);
    await page.press("#rows", "End");
    await page.reload();
    expect(await page.textContent("#detail h3")).toBe(`${NAMES[299]}: failed`);
    await page.goBack();
    await expect.poll(() => page.textContent("#detail h3")).toBe(`${NAMES[100]}: failed`);
  });

  test("keeps its filters over a reload, and Back undoes Previous", async () => {
    const { page } = await openPage(saved(await comparing));
    await page.fill("#search", ">10");
    await page.check("#only-faults");
    await page.click("#previous");
    await page.reload();
    expect(await page.textContent("#range")).toBe("10 of 300, and the chosen one");
    await page.goBack();
    await expect.poll(() => page.textContent("#detail h3")).toBe(`${NAMES[100]}: failed`);
  });

  test("brings the chosen row, its status and its details into sight on a narrow screen", async () => {
    const { page } = await openPage(saved(await comparing));
    await page.setViewportSize({ width: 400, height: 800 });
    await page.$eval("#rows", (pane) => pane.focus({ preventScroll: true }));
    await page.keyboard.press("ArrowDown");
    for (const part of ["[aria-selected=true] .bad", "#detail h3"]) {
      const { x, y, width, height } = await page.locator(part).boundingBox();
      expect([x >= 0, y >= 0, x + width <= 400, y + height <= 800], part).toEqual([true, true, true, true]);
    }
  });

  test("counts and draws the tensors of damaged files as not compared", async () => {
    const dumps = ["a", "b", "c"].map((name) => ({ name, value: tensorOf([4, 8], noise) }));
    const target = writeDumps(dumps);
    for (const file of readdirSync(target).sort().slice(1)) truncateSync(join(target, file), 100);
    const { page, errors } = await openPage(saved(await compareDumps(writeDumps(dumps), target)));
    expect(await page.textContent("main")).toContain("1 passed, 2 failed (2 unreadable, so not compared), 0 skipped");
    for (const key of ["ArrowDown", "End", "Enter"]) await page.press(".plot [role=application]", key);
    expect([await page.textContent(".readout"), await page.textContent("#detail h3"), errors]).toEqual([
      "tensor 2 · failed, not measured: 100 · c",
      "c: failed",
      [],
    ]);
  });
});

describeWith(["firefox-esr"], "the page in Firefox", () => {
  test("steps to the next tensor", async () => {
    const { page, errors } = await openInFirefox(saved(await comparing));
    await page.click("#next");
    expect([await page.$eval("#detail h3", (one) => one.textContent), errors]).toEqual([`${NAMES[101]}: failed`, []]);
  });
});

test("a page of 60,000 tensors is bounded, and says what it leaves out", async () => {
  const comparison = await comparing;
  const page = renderComparison({ ...comparison, tensors: Array(200).fill(comparison.tensors).flat() });
  expect(page.length).toBeLessThan(25e6);
  expect(page).toMatch(/leaves out 40,000 tensors and the heatmaps of [\d,]+ tensors/);
});
