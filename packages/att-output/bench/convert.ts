// Decoding and writing against Python's json.dumps of the same waves, and the memory of a very large conversion.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { median } from "@diag/stats";
import {
  bytesIn,
  dataPath,
  diag,
  LARGE_CASE,
  LARGE_INSTRUCTIONS,
  python,
  repeatLargeCase,
  SCALE,
  scratch,
  show,
} from "./harness.ts";

const ROUNDS = 15;
const out = join(scratch, "out");
const inputOf = (dir: string): string[] => [join(dir, "raw"), "--code-index", join(dir, "code-index.json")];

function writeOnlySeconds(bytes: number, files = 64): number {
  const content = Buffer.alloc(bytes / files, " ");
  const before = process.cpuUsage();
  for (let file = 0; file < files; file++) writeFileSync(join(out, `plain-${file}`), content);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

const indexFlags = ["--code-index", join(LARGE_CASE, "code-index.json")];
const REPEATS = 5;
const repeated = repeatLargeCase(REPEATS);

const rounds = Array.from({ length: ROUNDS }, () => {
  // A trace of 14 instructions measures the start-up.
  const tiny = inputOf(dataPath("raw-traces/gfx1200-plus"));
  const startUp = diag("convert", ...tiny, "--compat", "--out", join(out, "tiny")).cpuSeconds;
  const decode = diag("check", ...inputOf(LARGE_CASE)).cpuSeconds - diag("check", ...tiny).cpuSeconds;
  const both = diag("convert", ...inputOf(LARGE_CASE), "--compat", "--out", out).cpuSeconds - startUp;
  const dir = join(out, "ui_output_att1");
  const bytes = bytesIn(dir);
  const round = {
    decode,
    both,
    // Each further copy of the trace costs this much, once V8 has compiled the loops.
    warm:
      (diag("convert", repeated, ...indexFlags, "--compat", "--out", join(out, "repeated")).cpuSeconds -
        startUp -
        both) /
      (REPEATS - 1),
    dumps: python("dumps", dir).cpuSeconds,
    bytes,
    plain: writeOnlySeconds(bytes),
  };
  rmSync(out, { recursive: true });
  return round;
});
const typical = (field: keyof (typeof rounds)[number]): number => median(rounds.map((round) => round[field]));
const [decode, both, dumps, plain] = [typical("decode"), typical("both"), typical("dumps"), typical("plain")];
const rate = (seconds: number): string =>
  `${seconds.toFixed(2)} s, ${(LARGE_INSTRUCTIONS / seconds / 1e6).toFixed(1)} M instructions/s`;
show("gfx1200-gemm-large: decoding (CPU)", rate(decode));
show("  writing with --compat", rate(both - decode));
show("  both", rate(both));
show("  Python's json.dumps(indent=2) of the waves", rate(dumps));
show("  both, over json.dumps", (both / dumps).toFixed(2), { text: "at most 0.5", isMet: both / dumps <= 0.5 });
show("  the same, without V8's compiling", (typical("warm") / dumps).toFixed(2));
show(
  `  both, over only writing ${Math.round(typical("bytes") / 1e6)} MB (${plain.toFixed(2)} s)`,
  (both / plain).toFixed(1),
);

const times = Math.ceil((SCALE * 50e6) / LARGE_INSTRUCTIONS);
const raw = repeatLargeCase(times);
for (const flags of [[], ["--compat"]]) {
  const usage = diag("convert", raw, ...indexFlags, "--out", out, ...flags);
  const name = `converting ${((times * LARGE_INSTRUCTIONS) / 1e6).toFixed(1)} M instructions ${flags}`;
  const figure = `${Math.round(usage.peakMegabytes)} MB, ${usage.cpuSeconds.toFixed(1)} s CPU`;
  show(name, figure, { text: "under 200 MB", isMet: usage.peakMegabytes < 200 });
  rmSync(out, { recursive: true });
}
