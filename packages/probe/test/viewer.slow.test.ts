import { cpSync, mkdirSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { describeWith, openPage, pageFaults, scratchDir } from "@diag/testing";
import { expect, test, vi } from "vitest";
import { addFile, checkRun, exportRun, openRecorder, probe, serveRun } from "../src/index.ts";
import { card, eventually, exported, MARKUP, served, shownPictures, shows } from "./pages.ts";
import { bytes, fixture, floats, image, newRun, pendingRun, ramp, recordedRun } from "./tensors.ts";

const trainingRun = () =>
  recordedRun([0, 10, 20], 2, (step, rank) => {
    if (step === 20 && rank === 1) return undefined;
    const samples = floats([2, 8, 8], (index) =>
      step === 10 && index === 0 ? Number.NaN : bytes([128], step + rank).data[index] / 255,
    );
    return {
      loss: 1 / (1 + step),
      [MARKUP]: image(samples, { labels: ["a fox", MARKUP] }),
      classes: probe(["cat", MARKUP], { count: true }),
    };
  });

test("an export replaces an earlier one, and no other folder", async () => {
  const [run, out] = [await recordedRun([0], 1, () => ({ loss: 1 })), scratchDir()];
  await exportRun(run, out);
  await exportRun(run, out);
  writeFileSync(join(out, "thesis.tex"), "");
  await expect(exportRun(run, out)).rejects.toMatchObject({ code: "output_exists" });
  await expect(exportRun(run, run)).rejects.toMatchObject({ code: "output_exists" });
  await expect(exportRun(out, join(out, "again"))).rejects.toMatchObject({ code: "not_a_run" });
  expect(readdirSync(out)).toEqual(["index.html", "run-0", "thesis.tex"]);
});

test("the server gives ranges of media, and nothing outside the run or to another site's name", async () => {
  const run = newRun();
  const { files } = await addFile(run, fixture("batch_bhwc_u8.npy"), { key: "k", kind: "image" });
  mkdirSync(join(run, "../secret"));
  writeFileSync(join(run, "../secret/a.png"), "secret");
  const { hostname, port } = new URL((await served(run)).url);
  const status = (path, headers) =>
    new Promise((resolve) => get({ hostname, port, path, headers }, (reply) => resolve(reply.resume().statusCode)));
  expect([
    hostname,
    await status(`/run-0/${files[0]}`, { range: "bytes=2-3" }),
    await status("/run-0/train/step-0/../../../secret/a.png"),
    await status("/", { host: "rebound.invalid" }),
  ]).toEqual(["127.0.0.1", 206, 404, 403]);
  await expect(serveRun(run, { port: Number(port) })).rejects.toMatchObject({ code: "cannot_listen" });
});

test("the server finds exploded pictures as the check does, though it encodes the newest step first", async () => {
  const run = pendingRun([ramp(0, 1), ramp(0, 1), ramp(-900, 900)].map((x) => ({ x })));
  const expected = await checkRun(run);
  const { url } = await served(run);
  await fetch(url);
  await eventually(async () => (await (await fetch(`${url}run-0/overview.json`)).json()).verdict, expected);
  expect(expected.findings).toMatchObject([{ kind: "out_of_range", firstStep: 2 }]);
});

test("the overview's route keeps the fields of the first release", async () => {
  const { url } = await served(await recordedRun([0, 1], 2, (step, rank) => ({ loss: 2 + step + 2 * rank })));
  await fetch(url);
  const read = async () => (await (await fetch(`${url}run-0/overview.json`)).json()).phases.train;
  await eventually(
    async () => (await read())?.scalars[0].points.map((point) => point.slice(0, 4)),
    [
      [0, 3, 2, 4],
      [1, 4, 3, 5],
    ],
  );
  expect(await read()).toMatchObject({ keys: [{ key: "loss", steps: [0, 1], ranks: [0, 1] }], ranges: [], shares: [] });
});

describeWith(["chromium"], "the probe viewer in Chromium", () => {
  test("an export that was moved shows pictures, gaps, findings and charts, by keyboard and by link, with text as text", async () => {
    const [out, moved] = [join(scratchDir(), "out"), join(scratchDir(), "moved é #1")];
    await exportRun(await trainingRun(), out);
    renameSync(out, moved);
    const { page, errors } = await openPage(join(moved, "index.html"));
    await eventually(() => shownPictures(page), ["0 20 0", "0 20 0"]);
    await shows(page, ".rank.missing > p", ["Nothing from rank 1"]);
    expect(await page.locator(".rank:not(.missing) .label").allTextContents()).toEqual(["a fox", MARKUP]);
    await eventually(() => page.locator(".plot canvas").count(), 2);
    expect([await page.locator(".slider-marks i").count(), await pageFaults(page)]).toEqual([2, []]);
    expect(await page.textContent(".findings")).toContain(
      `The first bad step is 10.Step 10 "${MARKUP}" has 2 NaN or Inf values on ranks 0-1. It recovered at step 20`,
    );

    const fetched = [];
    page.on("request", (request) => fetched.push(request.url()));
    await page.keyboard.press("Home");
    await eventually(() => shownPictures(page), ["0 0 0", "0 0 0", "0 0 1", "0 0 1"]);
    expect(fetched.filter((url) => !/train\/(0\.js|step-0\/)/.test(url))).toEqual([]);

    await page.keyboard.press("n");
    await page.keyboard.press("/");
    await page.keyboard.type("FOX");
    await page.reload();
    await eventually(() => shownPictures(page), ["0 10 0", "0 10 1"]);
    expect([await page.locator(".overlay").count(), await page.locator(".card").count(), errors]).toEqual([2, 1, []]);
  });

  test("a run of the first release opens, by a link of that release", async () => {
    const run = newRun();
    cpSync(fixture("run-version-1"), run, { recursive: true });
    const { url } = await served(run);
    const { page, errors } = await openPage(`${url}index.html#phase=eval&step=100&search=samples&zoom=0.0.samples`);
    await eventually(() => shownPictures(page), ["0 100 0"]);
    await page.waitForSelector(".zoom .shown");
    expect(errors).toEqual([]);
  });

  test("the wipe shows another step or run, in one range, and the zoom gives the raw value", async () => {
    const [run, other] = [
      await recordedRun([0, 1], 1, (step) => ({ samples: image(ramp(-step, 1)) })),
      await recordedRun([1], 1, () => ({ samples: image(ramp(-1, 0)) })),
    ];
    await addFile(run, fixture("batch_bchw_f32.pt"), {
      key: "kept",
      tensor: "samples",
      kind: "image",
      step: 2,
      keepRaw: true,
    });
    for (const address of [await exported(run, { against: other }), (await served(run, { against: other })).url]) {
      const { page, errors } = await openPage(address, "dark");
      await page.selectOption("[aria-label=Compare]", "");
      await page
        .locator(`${card("kept")} .tile button`)
        .nth(1)
        .click();
      await page.waitForSelector(".zoom .side:only-child");
      const box = await page.locator(".zoom .enlarged").boundingBox();
      await page.mouse.move(box.x + box.width - 3, box.y + 3);
      // Item 1 holds (7, 100, 200) there, as fractions of 127.5 less 1.
      await eventually(() => page.textContent("output"), "x 7, y 0: -0.9451, -0.21569, 0.56863");
      await page.keyboard.press("Escape");

      await page.keyboard.press("ArrowLeft");
      await eventually(() => shownPictures(page), ["0 1 0"]);
      await page.keyboard.press("w");
      await eventually(() => shownPictures(page), ["0 1 0", "0 0 0"]);
      await eventually(
        () => page.locator(".tile img").evaluateAll((all) => all.map(({ style }) => style.filter)),
        ["none", expect.stringMatching(/^contrast\(0.33+\d*\) brightness\(1.5\)$/)],
      );
      await page.selectOption("[aria-label=Compare]", "run");
      await eventually(() => shownPictures(page), ["0 1 0", "1 1 0"]);
      expect(errors).toEqual([]);
    }
  });

  test("a finding of another phase is shown, and leads there", async () => {
    const run = await recordedRun([0, 10], 1, (step) => ({ samples: image(bytes([8, 8], step)) }));
    await (await openRecorder(run)).save(5, { loss: Number.NaN }, "eval");
    for (const address of [await exported(run), (await served(run)).url]) {
      const { page, errors } = await openPage(address);
      await eventually(
        () => page.textContent(".verdict"),
        'The first bad step is eval 5.Step eval 5 "loss" has 1 NaN or Inf value on rank 0',
      );
      await page.keyboard.press("n");
      await shows(page, ".card.marked .side-heading", ["NaN at step 5 non_finite on rank 0"]);
      expect(errors).toEqual([]);
    }
  });

  test("an unreadable record of another step makes the page undecided, as it does the check", async () => {
    const run = await recordedRun([0, 10], 1, () => ({ loss: 1 }));
    mkdirSync(join(run, "train/step-0"), { recursive: true });
    writeFileSync(join(run, "train/step-0/rank-0.abc.json"), "{");
    const { summary, warnings } = await checkRun(run);
    const { page } = await openPage((await served(run)).url);
    await eventually(() => page.textContent(".verdict.doubt"), `${summary}1 warning${warnings[0].message}`);
  });

  test("ranks that save a second apart raise no alarm, and one that stops does", async () => {
    const run = newRun();
    const recorders = await Promise.all([0, 1, 2].map((rank) => openRecorder(run, { rank, worldSize: 3 })));
    for (const recorder of recorders) await recorder.save(0, { loss: 1 });
    const { page } = await openPage((await served(run)).url);
    const alarms = [];
    for (const recorder of recorders) {
      await recorder.save(1, { loss: 1 });
      for (let look = 0; look < 6; look++) {
        await setTimeout(200);
        alarms.push(...(await page.locator(".findings").allTextContents()));
      }
    }
    await eventually(() => page.textContent(".verdict"), (await checkRun(run)).summary);
    expect(alarms).toEqual([]);
    for (const recorder of recorders.slice(0, 2)) await recorder.save(2, { loss: 1 });
    await eventually(() => page.textContent(".verdict"), "The first bad step is 2.Step 2 rank 2 saved nothing");
  });

  test("a served run is followed as steps and late ranks arrive", async () => {
    const run = newRun();
    const [first, late] = [await openRecorder(run), await openRecorder(run, { rank: 1 })];
    const { page, errors } = await openPage((await served(run)).url);
    expect(await page.textContent("h1")).toBe("Nothing has been recorded in my run é yet.");
    await first.save(5, { samples: image(bytes([8, 8])) });
    await eventually(() => shownPictures(page), ["0 5 0"]);
    await late.save(5, { samples: image(bytes([8, 8], 1)) });
    await eventually(() => shownPictures(page), ["0 5 0", "0 5 1"]);
    expect(errors).toEqual([]);
  });
});

describeWith(["chromium", "ffmpeg"], "clips in Chromium", () => {
  test("H.264 and the fallback both play, and stay in step", async () => {
    const run = newRun();
    for (const [rank, ffmpeg] of [undefined, "/no/ffmpeg"].entries()) {
      vi.stubEnv("DIAG_FFMPEG", ffmpeg);
      await (await openRecorder(run, { rank })).save(0, {
        clip: probe(bytes([16, 17, 21, 3], rank), { kind: "video" }),
      });
    }
    vi.unstubAllEnvs();
    const { page, errors } = await openPage((await served(run)).url);
    const clips = (read) => page.locator("video").evaluateAll(read);
    await eventually(
      () =>
        clips((all) =>
          all.map((one) => [
            one.src.split(".").at(-1),
            one.duration,
            one.videoWidth,
            one.getVideoPlaybackQuality().totalVideoFrames > 2,
          ]),
        ),
      [
        ["mp4", 2, 22, true],
        ["webm", 2, 21, true],
      ],
    );
    await page.locator("[aria-label='Frame of the clips']").fill("12");
    await eventually(
      () => clips((all) => all.map((one) => [one.paused, one.currentTime])),
      [
        [true, expect.closeTo(12.5 / 8)],
        [true, expect.closeTo(12.5 / 8)],
      ],
    );
    expect(errors).toEqual([]);
  });
});
