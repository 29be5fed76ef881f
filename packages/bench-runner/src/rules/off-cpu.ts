import { median } from "@diag/stats";
import type { Series } from "../model/experiment.ts";
import { METRIC } from "../model/metric.ts";
import { type ReportRule, warnOf } from "./rule.ts";

// A benchmark that has a CPU to itself, and does not sleep, stays within a few percent of its CPU time.
const WALL_OVER_CPU = 1.25;

function isOffCpu({ samples }: Series): boolean {
  const [wall = [], cpu = []] = [samples.get(METRIC.wall), samples.get(METRIC.cpuTime)];
  return cpu.length > 0 && median(wall) > WALL_OVER_CPU * median(cpu);
}

/** `off_cpu`: an undecided benchmark took over 1.25 times its CPU time. */
export const offCpu: ReportRule = {
  name: "off_cpu",
  check({ matches, comparisons }) {
    const open = comparisons.filter(({ metric, verdict }) => metric === METRIC.wall && verdict === "inconclusive");
    const undecided = new Set(open.map(({ benchmark }) => benchmark));
    return warnOf(
      offCpu.name,
      matches.flatMap(({ baseline, candidate }) =>
        undecided.has(candidate.benchmark) && [baseline, candidate].some(isOffCpu) ? candidate.benchmark : [],
      ),
      (list) =>
        `Far more wall time than CPU time in ${list}. Unless that is waiting on purpose, the machine was overloaded: run again when it is idle, or try --metric cpu_time.`,
    );
  },
};
