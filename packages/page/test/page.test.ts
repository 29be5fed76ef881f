import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeWith, openPage, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { html, renderChart, renderPage } from "../src/index.ts";

const MARKUP = `</script><img src=x onerror="alert(1)"> & 'quoted' <!--`;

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

  test("follows the system's theme, and switches by keyboard", async () => {
    const { page } = await open("dark");
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    expect(await background()).toBe("rgb(20, 23, 28)");
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    expect(await background()).toBe("rgb(255, 255, 255)");
  });
});

test("a chart has round ticks, and breaks its line where a value is not finite", () => {
  const points = [
    [0, 1],
    [10, Number.NaN],
    [20, 3],
    [30, 2],
  ];
  const { markup } = renderChart({
    description: "loss",
    xTitle: "step",
    series: [{ name: "a", shape: "line", points }],
  });
  const labels = [...markup.matchAll(/>([^<>\n]+)<\/text>/g)].map(([, label]) => label);
  expect(labels).toEqual(["1", "1.5", "2", "2.5", "3", "0", "10", "20", "30", "step"]);
  expect(/class="line" d="([^"]*)"/.exec(markup)[1].replace(/[^ML]/g, "")).toBe("MML");
});
