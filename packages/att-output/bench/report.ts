// The report of a 1 GB viewer directory against Python's json.load of its files, for many short waves and for few long ones.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bytesIn, dataPath, diag, LARGE_CASE, python, repeatLargeCase, SCALE, scratch, show } from "./harness.ts";

const TARGET_BYTES = SCALE * 1e9;
const readJson = (path: string) => JSON.parse(readFileSync(path, "utf8"));

type Listing = [file: string, begin: number, end: number];

/** rocprofv3's directory of softmax, with its waves run again and again. */
function repeatSoftmax(): string {
  const PERIOD_CYCLES = 400_000;
  const [packed, dir] = [join(scratch, "softmax"), join(scratch, "softmax-large")];
  for (const folder of [packed, dir]) mkdirSync(folder);
  execFileSync("tar", ["-xzf", dataPath("rocprofv3/softmax/ui_output.tar.gz"), "-C", packed, "--strip-components=1"]);
  const waveBytes = readdirSync(packed).reduce(
    (sum, name) => sum + (name.includes("_wv") ? readFileSync(join(packed, name)).length : 0),
    0,
  );
  const shifts = Array.from({ length: Math.ceil(TARGET_BYTES / waveBytes) }, (_, copy) => copy * PERIOD_CYCLES);
  const shifted = (rows: number[][], shift: number): number[][] =>
    rows.map(([time = 0, ...rest]) => [time + shift, ...rest]);

  const manifest = readJson(join(packed, "filenames.json"));
  const simds = Object.values<Record<string, Record<string, Record<string, Listing>>>>(manifest.wave_filenames).flatMap(
    (engine) => Object.values(engine),
  );
  for (const slot of simds.flatMap((simd) => Object.values(simd))) {
    const originals = Object.values(slot);
    for (const [index, [file, begin, end]] of originals.entries()) {
      const { wave, ...rest } = readJson(join(packed, file));
      for (const [copy, shift] of shifts.entries()) {
        const id = copy * originals.length + index;
        const name = file.replace(/wv\d+/, `wv${id}`);
        const moved = {
          ...wave,
          id,
          begin: begin + shift,
          end: end + shift,
          instructions: shifted(wave.instructions, shift),
        };
        writeFileSync(join(dir, name), JSON.stringify({ ...rest, wave: moved }));
        slot[id] = [name, moved.begin, moved.end];
      }
    }
  }
  const occupancy = readJson(join(packed, "occupancy.json"));
  for (const se of Object.keys(manifest.wave_filenames))
    occupancy[se] = shifts.flatMap((shift) => shifted(occupancy[se], shift));
  writeFileSync(join(dir, "occupancy.json"), JSON.stringify(occupancy));
  writeFileSync(join(dir, "filenames.json"), JSON.stringify(manifest));
  for (const name of ["code.json", "realtime.json"]) cpSync(join(packed, name), join(dir, name));
  return dir;
}

/** Our own directory of the large gemm, without the wave-state files, which a report would not have to read. */
function repeatGemm(): string {
  const BYTES_PER_RUN = 26e6;
  const dir = join(scratch, "gemm-large");
  const raw = repeatLargeCase(Math.ceil(TARGET_BYTES / BYTES_PER_RUN));
  diag("convert", raw, "--code-index", join(LARGE_CASE, "code-index.json"), "--out", dir, "--flat");
  for (const name of readdirSync(dir)) if (name.startsWith("wstates")) rmSync(join(dir, name));
  return dir;
}

for (const [name, make] of Object.entries({ softmax: repeatSoftmax, gemm: repeatGemm })) {
  const dir = make();
  const [peer, ours] = [python("load", dir), diag("report", dir, "--json")];
  const times = ({ wallSeconds, cpuSeconds }: typeof peer): string =>
    `${wallSeconds.toFixed(1)} s (${cpuSeconds.toFixed(1)} s CPU)`;
  const [wall, cpu] = [ours.wallSeconds / peer.wallSeconds, ours.cpuSeconds / peer.cpuSeconds];
  show(`${name}, ${Math.round(bytesIn(dir) / 1e6)} MB in ${readdirSync(dir).length} files: report`, times(ours));
  show("  Python's json.load", times(peer));
  show("  report over json.load", `${wall.toFixed(2)} (CPU ${cpu.toFixed(2)})`, {
    text: "under 0.5",
    isMet: wall < 0.5,
  });
  show("  peak memory", `${Math.round(ours.peakMegabytes)} MB`, {
    text: "under 300 MB",
    isMet: ours.peakMegabytes < 300,
  });
  rmSync(dir, { recursive: true });
}
