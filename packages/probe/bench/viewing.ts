// How soon Chromium shows the first picture of a very long run, served and exported, and what a jump fetches.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { linkSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { BENCH_NODE, BUNDLE } from "@diag/testing/benchmarks";
import { launchChromium } from "@diag/testing/chromium";
import { openRecorder, probe } from "../src/index.ts";

const STEPS = Number(process.argv[2] ?? 10_000);
const RANKS = 64;
const SIDE = 32;

const scratch = mkdtempSync(join(tmpdir(), "diag-viewing-"));
const [run, gallery] = [join(scratch, "run"), join(scratch, "gallery")];

for (let rank = 0; rank < RANKS; rank++) {
  const data = Uint8Array.from({ length: SIDE * SIDE }, (_, index) => index * (rank + 1));
  const samples = probe({ dtype: "uint8", shape: [SIDE, SIDE], data }, { kind: "image", labels: `prompt ${rank}` });
  await (await openRecorder(run, { rank, worldSize: RANKS })).save(0, { samples, loss: 1 + rank / 1000 });
}
// The later steps are links to the first one's files, which are read like any others.
const names = readdirSync(join(run, "train/step-0"));
for (let step = 1; step < STEPS; step++) {
  mkdirSync(join(run, `train/step-${step}`));
  for (const name of names) linkSync(join(run, "train/step-0", name), join(run, `train/step-${step}`, name));
}

const browser = await launchChromium("chromium");

async function measure(what: string, url: string): Promise<void> {
  const page = await browser.newPage();
  const shown = (step: number): Promise<unknown> =>
    page
      .locator(`.tile img[src*="/step-${step}/"]`)
      .first()
      .evaluate((picture) => picture.decode());
  const startMs = performance.now();
  await page.goto(url, { waitUntil: "commit" });
  await shown(STEPS - 1);
  const firstMs = performance.now() - startMs;

  await page.waitForTimeout(2000);
  const [target, fetched]: [number, string[]] = [Math.floor(STEPS / 3), []];
  page.on("request", (request) => fetched.push(request.url()));
  await page.locator("#step-slider").fill(String(target));
  await shown(target);
  await page.waitForTimeout(1000);
  const media = fetched.filter((address) => address.endsWith(".jpg"));
  const strays = media.filter((address) => !address.includes(`/step-${target}/`));
  console.log(`${what}: first picture after ${firstMs.toFixed(0)} ms (target: under 1000).`);
  console.log(`  A jump fetched ${media.length} pictures, ${strays.length} of other steps (target: 0).`);
  await page.close();
}

console.log(`${STEPS} steps x ${RANKS} ranks:`);
const server = spawn(BENCH_NODE, [BUNDLE, "probe", "view", run], { stdio: ["ignore", "pipe", "inherit"] });
try {
  await measure("Served", /http\S+/.exec(String(await once(server.stdout, "data")))?.[0] ?? "");
  server.kill();
  const startMs = performance.now();
  execFileSync(BENCH_NODE, [BUNDLE, "probe", "export", run, "--out", gallery]);
  await measure(
    `Exported in ${((performance.now() - startMs) / 1000).toFixed(0)} s`,
    pathToFileURL(join(gallery, "index.html")).href,
  );
} finally {
  server.kill();
  await browser.close();
  rmSync(scratch, { recursive: true });
}
