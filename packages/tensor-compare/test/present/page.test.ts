import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeWith, openPage, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { compareDumps, renderComparison } from "../../src/index.ts";
import { noise, tensorOf } from "../write-dumps.ts";

describeWith(["chromium"], "the page", () => {
  test("lists a page of tensors at a time, draws the chosen one, and keeps names as text", async () => {
    const names = Array.from({ length: 300 }, (_, index) => `<img src=x onerror=alert(1)></script>${index}`);
    const run = (factor) =>
      new Map(
        names.map((name, index) => [name, tensorOf([4, 8], (...at) => noise(...at) * (index < 10 ? 1 : factor))]),
      );
    const path = join(scratchDir(), "report.html");
    writeFileSync(path, renderComparison(await compareDumps(run(1), run(-1), { pictures: "failing" })));
    const { page, errors } = await openPage(path);
    expect(await page.textContent("h1")).toContain(`${names[10]}: its sign is flipped`);
    expect(await page.textContent("#range")).toBe("1 to 50 of 290");
    await page.fill("#search", ">299");
    await page.press("#rows button", "Enter");
    expect(await page.textContent("#detail h3")).toBe(`${names[299]}: failed`);
    expect([await page.locator("#detail svg").count(), await page.locator("img").count(), errors]).toEqual([1, 0, []]);
  });
});
