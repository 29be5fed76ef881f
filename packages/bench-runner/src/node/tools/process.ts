import { METRIC } from "../../model/metric.ts";
import type { Tool } from "../../model/plugins.ts";
import type { NumberReader } from "../commands/printed-numbers.ts";

/** The times and the peak memory of a whole process. Numbers that it prints are judged in place of its time. */
export function processTool(numbers: NumberReader): Tool {
  const readsNumbers = numbers.metrics.length > 0;
  return {
    name: "process",
    metrics: [
      ...numbers.metrics,
      { name: METRIC.wall, unit: "seconds", compared: !readsNumbers },
      { name: METRIC.user, unit: "seconds", compared: false },
      { name: METRIC.system, unit: "seconds", compared: false },
      { name: METRIC.peakRss, unit: "bytes", compared: false },
    ],
    async measure(subject, context) {
      const used = await context.run(await subject.command(), { keepStdout: readsNumbers, keepStderr: readsNumbers });
      return {
        values: {
          ...numbers.read(used.stdout, used.stderr),
          [METRIC.wall]: used.wallSeconds,
          [METRIC.user]: used.userSeconds,
          [METRIC.system]: used.systemSeconds,
          [METRIC.peakRss]: used.peakRssBytes,
        },
      };
    },
  };
}
