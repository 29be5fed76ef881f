import { describeWith, openInFirefox, openPage, pageFaults } from "@diag/testing";
import { expect, test } from "vitest";
import {
  compareResults,
  exportReport,
  followHistory,
  formatReport,
  renderHistory,
  renderReport,
} from "../../src/index.ts";
import { skybisonJson } from "../../src/present/skybison-rows.ts";
import { deltaTable, pullRequestReport, resultTable } from "../../src/present/skybison-tables.ts";
import { around, fixture, fixtureText, hyperfineFile, savedAs } from "../samples.ts";

const rowsOf = (name) => JSON.parse(fixtureText(`skybison/${name}.json`));

test.each(["time-perfstat", "callgrind-three"])("the JSON and the tables of %s are the original's", (name) => {
  expect(skybisonJson(rowsOf(name)).trim()).toBe(fixtureText(`skybison/${name}.json`).trim());
  expect(resultTable(rowsOf(name)).trim()).toBe(fixtureText(`skybison/${name}.table.md`).trim());
  expect(deltaTable(rowsOf(name)).trim()).toBe(fixtureText(`skybison/${name}.delta.md`).trim());
});

test("the pull-request report is the original's", () => {
  const report = pullRequestReport(rowsOf("callgrind-three"), ["fbcode-cpython", "python_base", "python_new"]);
  expect(report.trim()).toBe(fixtureText("skybison/callgrind-three.report.md").trim());
});

test("short times keep their digits, a missing key shifts no column, and a zero divides nothing", () => {
  const rows = [
    { benchmark: "a", interpreter: "old", faults: 0 },
    { benchmark: "a", interpreter: "new", time_sec: 0.004, faults: 3 },
  ];
  expect(resultTable(rows).split("\n").slice(2, 4)).toEqual([
    "|a          |old          |0       |          |",
    "|a          |new          |3       |0.00400   |",
  ]);
  expect(deltaTable(rows).split("\n")[2]).toBe("|a          |old vs new  |        |          |");
});

test("the Markdown and CSV exports agree with hyperfine's", async () => {
  const report = await compareResults([fixture("hyperfine/two-commands.json")]);
  expect(exportReport(report, "markdown")).toContain(fixtureText("hyperfine/two-commands.md"));
  const [ours, theirs] = [exportReport(report, "csv"), fixtureText("hyperfine/two-commands.csv")].map((text) =>
    text.split("\n").map((line) => line.split(",")),
  );
  expect(ours[0].slice(0, 8)).toEqual(theirs[0]);
  for (const column of [1, 2, 3, 6, 7]) expect(Number(ours[1][column])).toBeCloseTo(Number(theirs[1][column]), 12);
});

test("nothing is relative to a command whose times are 0", async () => {
  const report = await compareResults([hyperfineFile({ quick: [0, 0, 0], slow: [1, 2, 3] })]);
  expect(exportReport(report, "markdown").match(/\| n\/a \|$/gm)).toHaveLength(2);
});

const HOSTILE = "=cmd|<img src=x onerror=alert(1)>`\x1b[2J";
const hostileFile = (level = 2) => hyperfineFile({ plain: around(1), [HOSTILE]: around(level) });

test("a name stays text in a terminal, in Markdown and in CSV", async () => {
  const report = await compareResults([hostileFile()]);
  expect(formatReport(report)).toContain("=cmd|<img src=x onerror=alert(1)>`\\x1b[2J");
  expect(exportReport(report, "verdicts")).toContain("| =cmd\\|\\<img src=x onerror=alert(1)\\>\\`\\\\x1b\\[2J |");
  expect(exportReport(report, "csv")).toContain("\n'=cmd");
});

test("a history that finds one slowdown still says what noise could hide elsewhere", async () => {
  const noisy = [72, 54, 55, 67, 75, 88, 58, 61, 72, 66, 81, 60];
  const files = noisy.map((time, day) => hyperfineFile({ load: around(day < 6 ? 1 : 2), save: [time] }));
  const page = renderHistory(await followHistory(files));
  const [, size] = page.match(/<h1.*the only change found.*Noise could hide a step of \+([\d.]+%) in \S+save/);
  expect(page.split('id="track-1"')[1]).toContain(`could show a step of +${size}`);
});

test("the text fits a screen, with regressions first, however many benchmarks there are", async () => {
  const suite = (slowOne) =>
    hyperfineFile(
      Object.fromEntries(Array.from({ length: 500 }, (_, index) => [`b${index}`, around(index === slowOne ? 2 : 1)])),
    );
  const lines = formatReport(await compareResults([suite(-1), suite(400)])).split("\n");
  expect(lines.length).toBeLessThan(40);
  expect(lines.find((line) => line.endsWith("  slower"))).toMatch(/^b400 /);
});

describeWith(["chromium"], "bench pages in Chromium", () => {
  test("a report shows its intervals, distributions and run order, with names as text", async () => {
    const { page, errors } = await openPage(savedAs("page.html", renderReport(await compareResults([hostileFile()]))));
    expect(await page.textContent("h1")).toContain(`"${HOSTILE}" is slower than "plain"`);
    await page.locator(".plot canvas").nth(1).waitFor();
    expect(await page.locator("[aria-label]").evaluateAll((all) => all.map((one) => one.ariaLabel))).toEqual([
      "slower",
      "Cumulative distribution of wall",
      "wall in run order",
    ]);
    expect([await page.locator("img").count(), await pageFaults(page), errors]).toEqual([0, [], []]);
  });

  test("a history lists its changes, and each point names its result", async () => {
    const history = await followHistory([2, 2, 3, 3].map(hostileFile));
    const { page, errors } = await openPage(savedAs("page.html", renderHistory(history)), "dark");
    expect(await page.locator("#changes").innerText()).toMatch(
      /\+50.0%, slower\tresults.json: 2.00 s\tresults.json: 3.00 s/,
    );
    await page.setViewportSize({ width: 400, height: 800 });
    expect(await page.$eval(".scroll", (pane) => pane.scrollWidth - pane.clientWidth)).toBe(0);
    await page.press(".plot [role=application]", "End");
    expect(await page.textContent(".readout")).toMatch(/^results.json · wall: 3.* s · .*results.json$/);
    expect([await page.locator("img").count(), await pageFaults(page), errors]).toEqual([0, [], []]);
  });
});

describeWith(["firefox-esr"], "a history in Firefox", () => {
  test("names the point under the pointer", async () => {
    const history = await followHistory([2, 2, 3, 3].map(hostileFile));
    const { page, errors } = await openInFirefox(savedAs("page.html", renderHistory(history)));
    await (await page.waitForSelector(".u-over")).hover();
    expect([await page.$eval(".readout", (one) => one.textContent), errors]).toEqual([
      expect.stringContaining("results.json"),
      [],
    ]);
  });
});
