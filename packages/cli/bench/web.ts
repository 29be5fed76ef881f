// The web page on the 512 ranks of flight's benchmark, beside the CLI. DIAG_BENCH_DATA keeps the dumps.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { median } from "@diag/stats";
import { measureDiag, peerPython } from "@diag/testing/benchmarks";
import { launchChromium } from "@diag/testing/chromium";

const ROUNDS = 3;
const scratch = mkdtempSync(join(tmpdir(), "diag-web-bench-"));
const data = join(process.env.DIAG_BENCH_DATA ?? scratch, "flight-512x2000-pickle");
const synth = fileURLToPath(new URL("../../flight-recorder/bench/synth.py", import.meta.url));
if (!existsSync(data))
  execFileSync(peerPython(), [synth, data, "--ranks", "512", "--entries", "2000", "--format", "pickle"]);
measureDiag("web", "--out", scratch);

const browser = await launchChromium("chromium");
const [own, peer]: [number[], number[]] = [[], []];
for (let round = 0; round < ROUNDS; round++) {
  const cli = measureDiag("flight", "analyze", join(data, "dumps"));
  const page = await browser.newPage();
  await page.goto(pathToFileURL(join(scratch, "index.html")).href);
  const startMs = performance.now();
  await page.setInputFiles("#folder", join(data, "dumps"));
  const answer = await page.locator("#result .answer").innerText({ timeout: 300_000 });
  own.push((performance.now() - startMs) / 1000);
  peer.push(cli.wallSeconds);
  if (!cli.stdout.startsWith(answer)) throw new Error(`the page says: ${answer}`);
  await page.close();
}
await browser.close();
rmSync(scratch, { recursive: true });
const ratio = median(own) / median(peer);
console.log(`512 ranks: ${median(own).toFixed(2)} s in the page, ${median(peer).toFixed(2)} s by the CLI`);
console.log(`  ${ratio.toFixed(2)} times as long (target: at most 3) ${ratio <= 3 ? "met" : "MISSED"}`);
