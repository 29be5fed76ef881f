import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeWith, openInFirefox, openPage, pageFaults, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { html, renderPage, renderPlot } from "../src/index.ts";

const MARKUP = `</script><img src=x onerror="alert(1)"> & 'quoted' <!--`;

const PLOT = html`<h1>Loss</h1>${renderPlot({
  description: "loss",
  x: { title: "step", whole: true },
  y: { unit: "seconds" },
  marks: [{ x: 500, label: MARKUP, tone: "bad" }],
  series: [
    {
      name: "loss",
      shape: "line",
      points: Array.from({ length: 1001 }, (_, step) => [step, { 500: 9, 999: Number.NaN }[step] ?? 1]),
      notes: Array.from({ length: 501 }, (_, step) => (step === 500 ? MARKUP : "")),
    },
  ],
})}`;

function write(body) {
  const path = join(scratchDir(), "page.html");
  writeFileSync(path, renderPage({ tool: "test", title: "test", body }));
  return path;
}

test("templates nest, join lists and drop absent values", () => {
  const items = ["a<b", 0].map((item) => html`<li>${item}</li>`);
  expect(html`<ul>${items}${false}${null}</ul>`.markup).toBe("<ul><li>a&#60;b</li><li>0</li></ul>");
});

describeWith(["chromium"], "a page in Chromium", () => {
  function open(colorScheme) {
    const path = join(scratchDir(), "page.html");
    const body = html`<p title="${MARKUP}">${MARKUP}</p>`;
    writeFileSync(path, renderPage({ tool: "test", title: MARKUP, body, data: { text: MARKUP } }));
    return openPage(path, colorScheme);
  }

  test("keeps markup as text in the title, the body, attributes and data", async () => {
    const { page, errors } = await open("light");
    expect(await page.title()).toBe(`${MARKUP} · diag test`);
    expect([await page.textContent("p"), await page.getAttribute("p", "title")]).toEqual([MARKUP, MARKUP]);
    expect(JSON.parse(await page.textContent("#page-data"))).toEqual({ text: MARKUP });
    expect(errors).toEqual([]);
  });

  test("follows the system's theme, switches by keyboard, and remembers", async () => {
    const { page } = await open("dark");
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    expect(await background()).toBe("rgb(20, 23, 28)");
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    expect(await background()).toBe("rgb(255, 255, 255)");
    await page.reload();
    expect(await background()).toBe("rgb(255, 255, 255)");
  });

  test("the check of pages finds faint text, small labels and a wide table", async () => {
    const body = html`<h1>Answer</h1><p style="color: #888; width: 900px">faint</p><svg viewBox="0 0 2000 50"><text y="20">small</text></svg>`;
    const faults = (await pageFaults((await openPage(write(body))).page)).join();
    expect(faults).toMatch(/light: color-contrast.*scrolls sideways.*px: small/s);
  });

  test("a plot tells of the point under the pointer, zooms, and reports a click", async () => {
    const { page, errors } = await openPage(write(PLOT));
    await page.evaluate(() => addEventListener("pick", ({ detail }) => (document.title = `picked ${detail.x}`)));
    const { x, y, width, height } = await page.locator(".u-over").boundingBox();
    await page.mouse.click(x + width / 2, y + 2);
    expect([await page.textContent(".readout"), await page.title()]).toEqual([
      `step 500 · loss: 9 s · ${MARKUP}`,
      "picked 500",
    ]);

    await page.mouse.move(x + 0.6 * width, y + height / 2);
    await page.mouse.down();
    await page.mouse.move(x + 0.8 * width, y + height / 2, { steps: 3 });
    await page.mouse.up();
    await page.mouse.move(x + width / 2, y + height / 2);
    expect([await page.textContent(".readout"), await page.title()]).toEqual([
      expect.stringMatching(/^step (69|70)\d /),
      "picked 500",
    ]);
    expect([await pageFaults(page), errors]).toEqual([[], []]);
  });
});

describeWith(["firefox-esr"], "a page in Firefox", () => {
  test("has a plot that the keyboard walks", async () => {
    const { page, errors } = await openInFirefox(write(PLOT));
    await (await page.waitForSelector(".plot [role=application]:has(canvas)")).focus();
    for (const key of ["End", "+", "ArrowLeft"]) await page.keyboard.press(key);
    expect([await page.$eval(".readout", (one) => one.textContent), errors]).toEqual([
      "step 999 · loss: no finite value",
      [],
    ]);
  });
});
