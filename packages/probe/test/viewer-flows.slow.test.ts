// Everyday tasks in the viewer, done as a user does them.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeWith, openInFirefox, openPage, pageFaults } from "@diag/testing";
import sharp from "sharp";
import { expect, test } from "vitest";
import { openRecorder, probe } from "../src/index.ts";
import { card, eventually, exported, isUncovered, noise, served, shownPictures, shows, textsOf } from "./pages.ts";
import { image, newRun, recordedRun } from "./tensors.ts";

const upTo = (count) => [...new Array(count).keys()];
const addressOf = (page) => Object.fromEntries(new URLSearchParams(new URL(page.url()).hash.slice(1)));
const BAD_TILE = ".rank.marked .faulty > button";

/** At step 10, item 35 of rank 5 has a NaN. Both lie past what a card shows at first. */
const runWithBadSample = () =>
  recordedRun([0, 10, 20], 6, (step, rank) => ({
    loss: 1 / (1 + step),
    inputs: image(noise([8, 8], 50 + step + rank)),
    samples: image(noise([rank === 5 ? 36 : 9, 8, 8], step + rank, step === 10 && rank === 5 ? [35 * 64] : [])),
  }));

/** Frames 2 and 5 have a NaN, in the first pixel and in the last. */
const runWithBadFrames = () =>
  recordedRun([0], 1, () => ({
    clip: probe(noise([8, 9, 9], 1, [2 * 81, 5 * 81 + 80]), { kind: "video", layout: "FHW" }),
  }));

/** Puts the pointer on a card's curve, at these shares of its width and height. */
async function pointAt(page, name, across, down) {
  await page.locator(card(name)).scrollIntoViewIfNeeded();
  const area = page.locator(`${card(name)} .u-over`);
  await eventually(async () => {
    const { width, height } = await area.boundingBox();
    return area.hover({ position: { x: across * width, y: down * height } });
  }, undefined);
}

/** The corners of an element in which the screen shows the magenta of a NaN. */
async function markedCorners(element) {
  const { data, info } = await sharp(await element.screenshot())
    .removeAlpha()
    .raw()
    .toBuffer({ resolveWithObject: true });
  const corners = { first: 0.05, last: 0.95 };
  return Object.keys(corners).filter((name) => {
    const start = 3 * (Math.floor(corners[name] * info.height) * info.width + Math.floor(corners[name] * info.width));
    return data.subarray(start, start + 3).join() === "255,0,255";
  });
}

describeWith(["chromium"], "everyday tasks in the probe viewer", () => {
  test("a finding brings its sample into view and marks it, whatever hid it, and Back undoes the jump", async () => {
    const { page, errors } = await openPage(await exported(await runWithBadSample()));
    await page.getByRole("button", { name: /^Pictures and clips/, expanded: true }).click();
    await page.fill("#search", "loss");
    await shows(page, ".card h3", ["loss"]);
    await page.click(".finding");
    await eventually(() => page.locator(BAD_TILE).evaluate(isUncovered), true);
    expect([await page.getAttribute(`${BAD_TILE} img`, "alt"), await textsOf(page, ".faulty figcaption")]).toEqual([
      "samples, rank 5, item 35",
      ["1 NaN"],
    ]);
    expect(await pageFaults(page)).toEqual([]);

    await page.selectOption("[aria-label=Compare]", "rank");
    await shows(page, ".card.marked .side-name", ["rank 5", "rank 0"]);
    await eventually(() => page.locator(BAD_TILE).evaluate(isUncovered), true);
    await page.goBack();

    await page.setViewportSize({ width: 400, height: 800 });
    await page.reload();
    await eventually(() => page.locator(BAD_TILE).evaluate(isUncovered), true);
    await page.goBack();
    await shows(page, ".card :is(h3, .saved-at)", ["loss", "at step 20"]);
    expect([await page.inputValue("#search"), errors]).toEqual(["loss", []]);
  });

  test("a long curve keeps its spike and the ranks without NaN, tells of a point, and leads there", async () => {
    const lossAt = (step, rank) =>
      rank === 0 && step >= 900 ? Number.NaN : step === 601 && rank === 2 ? 90 : 1 + rank / 100;
    const run = await recordedRun(upTo(1203), 3, (step, rank) => ({
      loss: lossAt(step, rank),
      ...(step % 10 === 3 && { rare: step }),
    }));
    for (const address of [await exported(run), (await served(run)).url]) {
      const { page, errors } = await openPage(address);
      const readout = `${card("loss")} .readout`;
      await shows(page, `${card("rare")} .side-heading`, ["1193 as of step 1193"]);
      await pointAt(page, "loss", 0.5, 0.05);
      await shows(page, readout, ["step 601 · greatest: 90 · rank 2"]);
      await page.mouse.down();
      await page.mouse.up();
      await shows(page, ".card.marked summary b", ["rank 2: 90"]);
      expect(addressOf(page)).toMatchObject({ step: "601", rank: "2" });
      await page.waitForSelector(`${card("rare")} .value`);

      await page.focus(`${card("loss")} [role=application]`);
      await page.keyboard.press("End");
      await shows(page, readout, ["step 1,200 · greatest: 1.02 · rank 2 · NaN or Inf at step 1200 on rank 0"]);
      await page.goBack();
      await shows(page, `${card("loss")} summary`, ["NaN or Inf on rank 0mean of 2, 1.01 (rank 1) to 1.02 (rank 2)"]);
      expect(errors).toEqual([]);
    }
  });

  test("the zoom is dragged, keeps its spot past a step that lacks the sample, and a link restores it", async () => {
    const run = await recordedRun([0, 1, 2], 1, (step) => ({
      samples: image(noise([step === 1 ? 1 : 2, 16, 16], step), { layout: "BHW" }),
    }));
    const { page, errors } = await openPage(await exported(run));
    await page.locator(".tile button").nth(1).click();
    await page.getByLabel("Zoom in").dblclick();
    await eventually(() => addressOf(page).spot, "0.5_0.5_4");
    const boxOf = async () => Object.values(await page.locator(".enlarged").boundingBox()).map(Math.round);
    await page.waitForSelector('.enlarged[style*="magnification: 4"]');
    const [left, top, ...size] = await boxOf();
    await page.mouse.move(600, 500);
    await page.mouse.down();
    // More moves than are written to the address at once.
    await page.mouse.move(800, 400, { steps: 55 });
    await page.mouse.up();
    const dragged = [left + 200, top - 100, ...size];
    await eventually(boxOf, dragged);

    await page.keyboard.press("ArrowLeft");
    await shows(page, ".pane", ["This item was not saved here."]);
    await page.keyboard.press("ArrowLeft");
    await page.waitForSelector('.enlarged .shown img[src*="step-0"]');
    expect([await boxOf(), await pageFaults(page)]).toEqual([dragged, []]);
    await eventually(() => addressOf(page).step, "0");
    await page.reload();
    await page.waitForSelector('.enlarged .shown img[src*="step-0"]');
    expect([await boxOf(), errors]).toEqual([dragged, []]);
  });

  test("a slow step says that it is loading, and never shows old pictures as its own", async () => {
    const run = await recordedRun([0, 10], 1, (step) => ({ samples: image(noise([8, 8], step)) }));
    const { page } = await openPage((await served(run)).url);
    await eventually(() => shownPictures(page), ["0 10 0"]);
    const [releaseData, releasePictures] = await Promise.all(
      ["**/train/0.json", "**/step-0/*"].map(async (pattern) => {
        let release = () => {};
        const released = new Promise((resolve) => (release = resolve));
        await page.route(pattern, (route) => released.then(() => route.continue()));
        return release;
      }),
    );
    await page.keyboard.press("Home");
    await shows(page, ".status, [aria-busy=true] .saved-at", ["at step 10", "Loading step 0…"]);
    releaseData();
    await shows(page, ".saved-at, .media-state", ["at step 0", "Loading…"]);
    expect([await shownPictures(page), await page.locator(".media-state").evaluate(isUncovered)]).toEqual([[], true]);
    releasePictures();
    await eventually(() => shownPictures(page), ["0 0 0"]);
  });

  test("two runs, steps or ranks each have their own name, caption, numbers and findings", async () => {
    const recorded = (name, steps, base) =>
      recordedRun(steps, 2, (step, rank) => ({
        loss: base + step + 2 * rank,
        samples: image(
          noise([8, 8], base + 2 * step + rank, `${name} ${step} ${rank}` === "second 1 1" || step === 2 ? [0] : []),
          {
            caption: `${name} ${step}`,
            labels: `label ${name} ${step} ${rank}`,
          },
        ),
      }));
    const [first, second] = [await recorded("first", [0, 1], 10), await recorded("second", [0, 1, 2], 20)];
    const { page, errors } = await openPage(await exported(first, { against: second }));
    const [samples, loss] = [card("samples"), card("loss")];
    await page.click(".finding");
    await shows(page, `${samples} :is(.side-heading, .caption)`, [
      "my run é (1) at step 1",
      "first 1",
      "my run é (2) at step 1 non_finite on rank 1",
      "second 1",
    ]);
    expect(await textsOf(page, `${loss} .value`)).toEqual(["12", "22"]);
    await eventually(() => shownPictures(page), ["0 1 0", "0 1 1", "1 1 0", "1 1 1"]);
    await shows(
      page,
      `${loss} figcaption span:has(i)`,
      [1, 2].flatMap((run) => ["mean", "greatest", "least"].map((line) => `my run é (${run}), ${line}`)),
    );
    expect(await pageFaults(page)).toEqual([]);

    await page.selectOption("[aria-label=Layout]", "wipe");
    await shows(page, '[data-rank="1"] .tile-facts', [
      "left: my run é (1)label first 1 1",
      "right: my run é (2)1 NaNlabel second 1 1",
    ]);
    expect([await textsOf(page, '[data-rank="1"] .half-name'), await pageFaults(page)]).toEqual([
      ["my run é (1)", "my run é (2)"],
      [],
    ]);
    await page.locator("#step-slider").fill("2");
    await shows(page, `${loss} .side-heading`, ["my run é (1) 12 as of step 1", "my run é (2) 23 at step 2"]);
    await page.locator("#step-slider").fill("1");
    await shows(page, `${loss} .value`, ["12", "22"]);

    await page.selectOption("[aria-label=Compare]", "step");
    await shows(page, `${loss} .side-heading`, ["step 1 12 at step 1", "step 0 11 at step 0"]);
    expect(await textsOf(page, `${samples} .caption`)).toEqual(["first 1", "first 0"]);
    await page.selectOption("[aria-label=Compare]", "rank");
    await shows(page, `${loss} .side-heading`, ["rank 1 13 at step 1", "rank 0 11 at step 1"]);
    expect([await textsOf(page, ".label"), errors]).toEqual([["label first 1 1", "label first 1 0"], []]);
  });

  test("a live run with staggered ranks moves nothing, and its numbers do not wait for pictures", async () => {
    const run = newRun();
    const recorders = await Promise.all(upTo(3).map((rank) => openRecorder(run, { rank, worldSize: 3 })));
    const save = (step, rank) =>
      recorders[rank].save(step, {
        loss: 10 - step,
        text: "word ".repeat(1 + 40 * step),
        ...(step % 2 === 0 && {
          samples: image(noise([2, 8, 8], 3 * step + rank), { labels: "word ".repeat(1 + 9 * step) }),
        }),
      });
    for (const rank of upTo(3)) await save(0, rank);
    const { page, errors } = await openPage((await served(run)).url);
    await page.waitForSelector(".plot canvas");
    await page.evaluate(() => {
      window.layouts = new Set();
      const boxes = () =>
        [...document.querySelectorAll(".controls, .card, .tile, .plot")].map((one) => one.getBoundingClientRect());
      const note = () => window.layouts.add(JSON.stringify(boxes()));
      new MutationObserver(note).observe(document.body, {
        subtree: true,
        childList: true,
        attributes: true,
        characterData: true,
      });
      note();
    });
    for (const step of [1, 2]) {
      for (const [rank, ranks] of ["rank 0", "ranks 0-1", "ranks 0-2"].entries()) {
        await save(step, rank);
        await shows(page, `${card("loss")} :is(.value, summary > :last-child)`, [String(10 - step), `on ${ranks}`]);
        const pictures = step === 1 ? upTo(3).map((one) => `0 0 ${one}`) : upTo(rank + 1).map((one) => `0 2 ${one}`);
        await eventually(
          () => shownPictures(page),
          pictures.flatMap((one) => [one, one]),
        );
      }
    }
    expect([await page.evaluate(() => window.layouts.size), await pageFaults(page), errors]).toEqual([1, [], []]);
  });

  test("every number of a wide dict and every finding can be reached, and groups fold", async () => {
    const run = await recordedRun(upTo(12), 1, (step) => ({
      norms: Object.fromEntries(upTo(30).map((layer) => [`layer${layer}`, layer])),
      ...Object.fromEntries(upTo(11).map((nth) => [`group${nth}/x`, step === nth + 1 ? Number.NaN : 1])),
    }));
    const { page, errors } = await openPage(await exported(run));
    await eventually(() => page.locator(".finding").count(), 11);
    expect(await page.locator(".fold[aria-expanded=false]").count()).toBe(8);
    await page.locator(".finding").last().click();
    await shows(page, ".card.marked h3", ["group10/x"]);
    await eventually(() => page.locator(".card.marked").evaluate(isUncovered), true);

    const top = await page.evaluate(() => scrollY);
    await page.getByRole("navigation", { name: "Groups" }).getByText("norms").click();
    await eventually(() => page.locator('[data-group="norms"] .fold').evaluate(isUncovered), true);
    await page.getByText("Show more of norms").click();
    await shows(page, '[data-group="norms"] .value', upTo(30).map(String));
    await pointAt(page, "norms/layer29", 0.99, 0.5);
    await shows(page, `${card("norms/layer29")} .readout`, ["step 11 · value: 29 · rank 0"]);
    await page.goBack();
    await eventually(() => page.evaluate(() => scrollY), top);
    expect([await page.locator('[data-group="norms"] .card').count(), errors]).toEqual([0, []]);
  });

  test("a link restores a curve's zoom, which a double click or a finding outside it lifts", async () => {
    const run = await recordedRun(upTo(41), 1, (step) => ({ loss: step === 2 ? Number.NaN : 1 }));
    const { page, errors } = await openPage(await exported(run));
    const leftEdgeIs = (step) =>
      eventually(async () => {
        await pointAt(page, "loss", 0.002, 0.5);
        return textsOf(page, ".readout");
      }, [`step ${step} · value: 1 · rank 0`]);
    const zoomIn = async () => {
      await pointAt(page, "loss", 0.5, 0.5);
      await page.mouse.down();
      await pointAt(page, "loss", 0.75, 0.5);
      await page.mouse.up();
      await leftEdgeIs(20);
    };
    await page.waitForSelector(".finding");
    await zoomIn();
    await page.reload();
    await leftEdgeIs(20);
    await page.click(".finding");
    await leftEdgeIs(0);
    await page.goBack();
    await leftEdgeIs(20);
    await page.dblclick(".u-over");
    await leftEdgeIs(0);
    expect([addressOf(page)["curve:train:loss"], errors]).toEqual([undefined, []]);
  });

  test("a fault that came back says so, and each of its starts can be reached", async () => {
    const run = await recordedRun(upTo(7), 2, (step, rank) => ({
      samples: image(noise([8, 8], 2 * step + rank, ["1 0", "4 1", "5 1"].includes(`${step} ${rank}`) ? [0] : [])),
    }));
    const { page, errors } = await openPage(await exported(run));
    const isAt = (text) => shows(page, ".card.marked .side-heading", [text]);
    await shows(page, ".finding", [
      'Step 1 "samples" has 1 NaN or Inf value on rank 0. It recovered at step 2, came back at step 4, and last recovered at step 6',
    ]);
    await page.keyboard.press("n");
    await isAt("at step 1 non_finite on rank 0");
    await page.keyboard.press("n");
    await isAt("at step 4 non_finite on rank 1");
    await page.keyboard.press("ArrowRight");
    await isAt("at step 5 non_finite since step 4");
    await page.getByText("Go to step 4").click();
    await isAt("at step 4 non_finite on rank 1");
    expect([await page.getAttribute(`${BAD_TILE} img`, "alt"), await pageFaults(page), errors]).toEqual([
      "samples, rank 1, item 0",
      [],
      [],
    ]);
  });

  test("ranks whose modules are sound are not missing, and a number that is never finite has no empty chart", async () => {
    const run = await recordedRun(upTo(4), 3, (step, rank) => ({
      loss: 1,
      ...((step + rank !== 1 || rank === 0) && { score: 1 }),
      ...(step >= (rank === 2 ? 1 : 2) && { non_finite_output: { conv: Number.NaN } }),
    }));
    const { page, errors } = await openPage((await served(run)).url);
    await page.locator(".finding").first().click();
    await shows(page, ".card.marked :is(summary > *, .plot)", [
      "rank 2: NaN",
      "NaN or Inf on rank 2",
      "no finite value",
      "There is no curve, since every value that was saved is NaN or Inf.",
    ]);
    expect(await pageFaults(page)).toEqual([]);
    await page.keyboard.press("Home");
    await shows(page, ".missing", ["Nothing from rank 1"]);
    expect(errors).toEqual([]);
  });

  test("two ranks are at first the one with the finding and a sound one", async () => {
    const run = await recordedRun([0, 1], 4, (step, rank) => ({ loss: step === 1 && rank >= 2 ? Number.NaN : 1 }));
    const { page, errors } = await openPage(await exported(run));
    await page.waitForSelector(".finding");
    await page.selectOption("[aria-label=Compare]", "rank");
    await shows(page, ".side-name", ["rank 2", "rank 0"]);
    await page.evaluate(() => location.assign("#step=1&key=loss&rank=3&leftRank=0&rightRank=1"));
    await shows(page, ".card.marked summary b", ["rank 3: NaN"]);
    await page.selectOption("[aria-label=Compare]", "rank");
    await shows(page, ".side-heading", ["rank 3 NaN at step 1 non_finite on ranks 2-3", "rank 0 1 at step 1"]);
    expect(errors).toEqual([]);
  });

  test("pictures follow the window's width", async () => {
    const run = await recordedRun([0], 1, () => ({ samples: image(noise([8, 8], 1)) }));
    const { page } = await openPage(await exported(run));
    await page.waitForSelector(".verdict");
    for (const [width, tile] of [
      [400, 104],
      [1280, 212],
    ]) {
      await page.setViewportSize({ width, height: 800 });
      await eventually(async () => (await page.locator(".tile").boundingBox()).width, tile);
    }
  });

  test("a paused clip has its frame's number and that frame's marks alone", async () => {
    const { page, errors } = await openPage(await exported(await runWithBadFrames()));
    const isAt = async (text, corners) => {
      await shows(page, ".frame", [text]);
      await eventually(() => markedCorners(page.locator(".tile .media")), corners);
    };
    await page.click(".finding");
    await isAt("frame 2: 1 NaN", ["first"]);
    await page.keyboard.press(".");
    await isAt("frame 3", []);
    await page.getByText("Next of 2 bad frames").click();
    await isAt("frame 5: 1 NaN", ["last"]);
    expect([await pageFaults(page), errors]).toEqual([[], []]);
  });

  test("a clip that was saved without marks by frame says that its marks are of all frames", async () => {
    const run = await runWithBadFrames();
    const folder = join(run, "train/step-0");
    const path = join(
      folder,
      readdirSync(folder).find((name) => name.endsWith(".json")),
    );
    writeFileSync(
      path,
      JSON.stringify(
        JSON.parse(readFileSync(path, "utf8"), (key, value) => (key === "frameMarks" ? undefined : value)),
      ),
    );
    const { page } = await openPage(await exported(run));
    await shows(page, ".shown .marks-note", ["marks of all frames"]);
  });
});

describeWith(["firefox-esr"], "the probe viewer in Firefox", () => {
  test("leads from a finding to its sample, zooms, walks a curve, and goes back", async () => {
    const { page, errors } = await openInFirefox(await exported(await runWithBadSample()));
    const textOf = (selector) => page.$eval(selector, (one) => one.textContent.replace(/\s+/g, " ").trim());
    await (await page.waitForSelector(".finding")).click();
    await eventually(() => page.$eval(BAD_TILE, isUncovered), true);
    await page.keyboard.press("Enter");
    await page.waitForSelector(".zoom .shown .overlay");
    expect(await textOf(".zoom .side-heading")).toBe("samples, rank 5, item 35 at step 10 non_finite on rank 5");
    await page.keyboard.press("Escape");
    await page.waitForSelector(".zoom", { hidden: true });

    await page.$eval(card("loss"), (one) => one.scrollIntoView());
    await (await page.waitForSelector(".plot [role=application]:has(canvas)")).focus();
    for (const key of ["Home", "Enter"]) await page.keyboard.press(key);
    await eventually(() => textOf(".card.marked .side-heading"), "1 at step 0");
    await page.evaluate(() => history.back());
    await page.waitForSelector(BAD_TILE);
    expect(errors).toEqual([]);
  });
});
