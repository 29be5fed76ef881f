import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeWith, openInFirefox, openPage, pageFaults, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { decodeSteps } from "../../browser/wave-steps.ts";
import { diffTraces, renderDiff, renderReport, reportSchema, reportTrace } from "../../src/index.ts";
import { codeOf, demo, launchesOf, straightWave, streamOf, waveOf } from "../captures.ts";

const [before, after] = [demo("synthetic-before"), demo("synthetic-after")];
const reporting = reportTrace(before, { pictures: true, sourceRoots: [demo()] });
const chosenIn = (page, list) => page.locator(`${list} [aria-selected=true]`).first().textContent();

function saved(markup) {
  const path = join(scratchDir(), "page.html");
  writeFileSync(path, markup);
  return path;
}

/** Of 12 waves, the one on SIMD 1 in slot 2 waits far longer. Another such wave ran on a unit that was not traced. */
function withStraggler() {
  const code = codeOf([
    "global_load_dword v1, v0, s[0:1]",
    "s_waitcnt vmcnt(0)",
    ...Array(40).fill("v_mov_b32 v0, v1"),
  ]);
  const waves = Array.from({ length: 12 }, (_, at) =>
    straightWave(code, { 2: at === 9 ? 9000 : 500 + at }, { simd: at % 4, wave_id: at >> 2 }),
  );
  return reportTrace(streamOf(code, [launchesOf([...waves, { ...waves[9], cu: 1 }]), ...waves]), { pictures: true });
}

describeWith(["chromium"], "the page", () => {
  test("jumps from a source line to its hottest instruction, to its wait and its load, and back", async () => {
    const { page, errors } = await openPage(saved(renderReport(await reporting)));
    expect(await chosenIn(page, ".source")).toContain("float4 x = a[i];");
    await page.click(".source tr:has-text('b[i]')");
    expect(await chosenIn(page, ".isa")).toMatch(/^8.*global_load_dwordx4 v\[8:11\]/);
    await page.click(".of-line p:has-text('Waited for at') a");
    expect([await chosenIn(page, ".isa"), await chosenIn(page, ".source")].join()).toMatch(/^9.*s_waitcnt.*sum \+=/);
    expect(await page.textContent(".isa tr:has(.arrow.head)")).toMatch(/^8/);
    await page.press(".of-line p:has-text('Waits for') a", "Enter");
    await page.reload();
    expect(await page.textContent(".of-line b")).toBe("Line 8");
    for (const line of [9, 8, 6]) {
      await page.goBack();
      await expect.poll(() => page.textContent(".of-line b")).toBe(`Line ${line}`);
    }
    await page.press(".source", "Home");
    await page.press(".isa", "ArrowDown");
    expect(await page.textContent(".of-line b")).toBe("Line 7");
    expect([await pageFaults(page), errors]).toEqual([[], []]);
  });

  test("gives a store the cycles that Where to look does, and passes no hot wait on the way down", async () => {
    const [load, wait] = ["global_load_dword v1, v0, s[0:1]", "s_waitcnt vmcnt(0)"];
    const listing = [load, load, wait, load, load, wait, "global_store_dword v0, v1, s[0:1]", "s_endpgm"];
    const code = codeOf(listing.map((isa) => [isa, "k.hip:7"]));
    const wave = straightWave(code, { 3: 1600, 6: 1400, 8: 900 });
    const { page } = await openPage(saved(renderReport(await reportTrace(streamOf(code, [wave]), { pictures: true }))));
    const row = page.locator("tr:has-text('global_store')").first();
    expect(await row.locator("td").first().textContent()).toBe("908");
    await row.click();
    expect(await page.textContent(".of-line")).toMatch(/4 exposed, 904 charged, 908 in all.*at 8 s_endpgm \(904\)/s);
    await page.click(".source tr:has(.heat)");
    for (const line of [3, 6, 7]) {
      expect(await page.textContent(".of-line b")).toBe(`Line ${line}`);
      await page.click(".of-line p:has-text('Next hottest') a");
    }
  });

  test("opens with the straggler, zooms to its longest instruction, and a link restores that", async () => {
    const { page, errors } = await openPage(saved(renderReport(await withStraggler())));
    expect(await page.textContent("main")).toContain("Of 2 stragglers, 1 ran where no instructions were traced");
    expect(await page.textContent(".wave-title")).toMatch(/^Straggler on SE 0 CU 0 SIMD 1 slot 2: 9,168 cycles/);
    expect(await page.textContent(".of-step")).toContain("the longest: s_waitcnt vmcnt(0), 9,004 cycles from 104");

    await page.click(".lanes canvas", { position: { x: 20, y: 70 } });
    expect(await page.textContent(".wave-title")).toMatch(/^Wave on SE 0 CU 0 SIMD 0 slot 0: 668 cycles/);
    await page.press(".step-list", "End");
    const picture = () => page.$eval(".steps canvas", (canvas) => canvas.toDataURL());
    const whole = await picture();
    await page.click("text=Zoom to it");
    await page.press(".steps canvas", "+");
    await page.reload();
    expect(await page.textContent(".steps output")).toBe("cycles 665 to 767");
    await expect.poll(picture).not.toBe(whole);
    await page.click(".steps canvas", { position: { x: 10, y: 56 } });
    expect(await page.textContent(".of-step")).toContain("Instruction 17 of 42");
    await page.click("text=Show line 17 in the code");
    expect(await chosenIn(page, ".isa")).toMatch(/^17/);
    for (let jump = 0; jump < 4; jump++) await page.goBack();
    await expect.poll(() => page.textContent(".wave-title")).toMatch(/^Straggler/);
    expect(errors).toEqual([]);
  });

  test("of a diff leads from a change to both listings, and on to one side's code", async () => {
    const { page, errors } = await openPage(saved(renderDiff(await diffTraces(before, after, { pictures: true }))));
    const link = page.locator("div:has(> h3:has-text('Shrank')) a").last();
    await link.click();
    expect(await chosenIn(page, "#aligned")).toContain(await link.textContent());
    await page.press("#aligned", "Home");
    await page.click(".of-pair a:has-text('Candidate')");
    expect(await page.locator(".of-line > p:first-child b").allTextContents()).toEqual(["Line 6", "Line 1"]);
    expect([await pageFaults(page), errors]).toEqual([[], []]);
  });

  test("of several runs opens the one that a link names, inside a blob frame too", async () => {
    const report = await reporting;
    const markup = renderReport({ ...report, runs: [...report.runs, ...report.runs] });
    const { page, errors } = await openPage(saved("<iframe width=1200 height=800></iframe>"));
    await page.$eval(
      "iframe",
      (frame, text) => {
        frame.src = `${URL.createObjectURL(new Blob([text], { type: "text/html" }))}#line.1=9&in=code.1`;
      },
      markup,
    );
    const run = page.frameLocator("iframe").locator("details[open]");
    await run.locator(".of-line p:has-text('Waits for') a").click();
    expect([await run.getAttribute("id"), await run.locator(".of-line b").first().textContent()]).toEqual([
      "run.1",
      "Line 8",
    ]);
    await page.evaluate("history.back()");
    await expect.poll(() => run.locator(".of-line b").first().textContent()).toBe("Line 9");
    expect(errors).toEqual([]);
  });
});

describeWith(["firefox-esr"], "the page in Firefox", () => {
  test("jumps from a load to its wait, and zooms a wave", async () => {
    const { page, errors } = await openInFirefox(saved(renderReport(await withStraggler())));
    const textOf = (selector) => page.$eval(selector, (one) => one.textContent);
    await page.click(".of-line .links a");
    await page.click(".wave-list [data-row='1']");
    await page.click(".steps [data-key='+']");
    expect([await textOf(".of-line b"), await textOf(".steps output"), errors]).toEqual([
      "Line 2",
      "cycles 231 to 570",
      [],
    ]);
  });
});

test("of too many instructions, the longest wave's and a sample are kept, exactly, and the page says so", async () => {
  const code = codeOf(["v_nop", "s_nop 0"]);
  const steps = (at) =>
    Array.from({ length: 2000 }, (_, step) => ({ line: 1 + (step % 2), idle: step % 3, stall: at === 17 ? 5 : 0 }));
  const waves = Array.from({ length: 30 }, (_, at) => waveOf(code, steps(at), { begin: 30_000 * at }));
  // Each of 50 runs has room for 10 such waves.
  const dir = scratchDir();
  for (let run = 0; run < 50; run++) streamOf(code, run === 0 ? waves : [], { dir: join(dir, `run${run}`) });
  const report = reportSchema.parse(await reportTrace(dir, { pictures: true }));
  const listed = report.runs[0].pictures.timeline.lanes[0].waves;
  const kept = listed.filter((wave) => wave.steps).length;
  expect([listed.length, kept > 5 && kept <= 10]).toEqual([30, true]);
  expect(
    decodeSteps(listed[17].begin, listed[17].steps, new Map()).map(({ begin, stall, cycles }) => [
      begin,
      stall,
      cycles,
    ]),
  ).toEqual(waves[17].instructions.map(([time, , stall, cycles]) => [time, stall, cycles]));
  expect(renderReport(report)).toContain(`has the instructions of ${kept} of 30 waves`);
});

test("a page of 300 large runs is bounded, and says what it leaves out", async () => {
  const report = await reporting;
  const [run] = report.runs;
  const pictures = { ...run.pictures, sources: [{ path: "row_dot.hip", text: "x".repeat(300_000) }] };
  const page = renderReport({ ...report, runs: Array(300).fill({ ...run, pictures }) });
  expect(page.length).toBeLessThan(25e6);
  expect(page).toMatch(/leaves out the 100 shortest runs.*leaves out its source text/s);
});
