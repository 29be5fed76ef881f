// The report of raw traces beside large code objects, against llvm-objdump -d of those. Takes the folder as its argument.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { diag, show } from "./harness.ts";

const ROUNDS = 5;
const dir = process.argv[2];

function objdumpCpuSeconds(files: readonly string[]): number {
  const script = 'TIMEFORMAT="%U %S"; time llvm-objdump -d "$@" >/dev/null';
  const { stderr, status } = spawnSync("bash", ["-c", script, "bash", ...files], { encoding: "utf8" });
  if (status !== 0) throw new Error(stderr);
  return (stderr.trim().split("\n").at(-1) ?? "").split(" ").reduce((sum, seconds) => sum + Number(seconds), 0);
}

if (dir === undefined) show("raw traces beside libraries", "not run: give a folder of them");
else {
  const objects = readdirSync(dir).flatMap((name) => (name.endsWith(".out") ? join(dir, name) : []));
  const rounds = Array.from({ length: ROUNDS }, () => ({ peer: objdumpCpuSeconds(objects), ...diag("report", dir) }));
  const medianOf = (field: "peer" | "cpuSeconds" | "peakMegabytes"): number =>
    rounds.map((round) => round[field]).sort((a, b) => a - b)[ROUNDS >> 1] ?? 0;
  const [peer, ours, peak] = [medianOf("peer"), medianOf("cpuSeconds"), medianOf("peakMegabytes")];
  show("llvm-objdump -d", `${peer.toFixed(2)} s CPU`);
  show("report", `${ours.toFixed(2)} s CPU`, { text: "less", isMet: ours < peer });
  show("  peak memory", `${Math.round(peak)} MB`, { text: "under 300 MB", isMet: peak < 300 });
}
