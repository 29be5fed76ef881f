// What `diag flight run` costs a small DDP job, by the job's own clock, in turns with the bare launcher.
import { execFileSync } from "node:child_process";
import { median } from "@diag/stats";
import { measureDiag, peerPython } from "@diag/testing/benchmarks";
import { torchrun } from "../test/support/workloads.ts";
import { printTarget, scratch } from "./measure.ts";

const [ROUNDS, STEPS] = [Number(process.env.DIAG_BENCH_ROUNDS ?? 24), 150];
const command = torchrun(peerPython(), "wide_ddp", "none", 0, 600, STEPS);
const secondsIn = (output: string): number => Number(/trained for ([\d.]+) s/.exec(output)?.[1]);
const bare = (): number =>
  secondsIn(execFileSync(peerPython(), command.slice(1), { encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] }));
const watched = (): number => secondsIn(measureDiag("flight", "run", "--out", scratch, "--", ...command).stdout);

const ratios = Array.from({ length: ROUNDS }, (_, round) => {
  const [own, peer] = round % 2 === 0 ? [watched(), bare()] : [bare(), watched()].reverse();
  console.log(`${STEPS} steps: ${own} s under flight run, ${peer} s without`);
  return Number(own) / Number(peer);
});
const percent = 100 * (median(ratios) - 1);
printTarget(`${percent.toFixed(1)}% slower`, "under 2%", percent < 2);
