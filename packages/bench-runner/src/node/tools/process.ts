import { METRIC } from "../../model/metric.ts";
import type { Tool } from "../../model/plugins.ts";

/** The times and the peak memory of a whole process. */
export const processTool: Tool = {
  name: "process",
  metrics: [
    { name: METRIC.wall, unit: "seconds" },
    { name: METRIC.user, unit: "seconds", compared: false },
    { name: METRIC.system, unit: "seconds", compared: false },
    { name: METRIC.peakRss, unit: "bytes", compared: false },
  ],
  async measure(subject, context) {
    const used = await context.run(await subject.command());
    return {
      values: {
        [METRIC.wall]: used.wallSeconds,
        [METRIC.user]: used.userSeconds,
        [METRIC.system]: used.systemSeconds,
        [METRIC.peakRss]: used.peakRssBytes,
      },
    };
  },
};
