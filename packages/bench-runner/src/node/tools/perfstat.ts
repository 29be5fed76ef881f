import { join } from "node:path";
import { textOf } from "@diag/io";
import { diskSource } from "@diag/io/node";
import { parsePerfStat } from "../../formats/tool-output/perf-stat.ts";
import { perfEventUnit } from "../../model/metric.ts";
import type { Command, PluginContext, Tool } from "../../model/plugins.ts";
import { requireProgram } from "../launch/require-program.ts";

const DEFAULT_EVENTS = ["task-clock", "instructions"];
// With more, the kernel may take turns between counters and scale the counts.
const EVENTS_PER_RUN = 2;

// perf exits 0 when its child dies of a signal. So one shell around the command notes its status in the file $0,
// and another around perf exits with that. The inner shell is counted, equally on all sides.
const NOTE_STATUS = '"$@"; echo $? >"$0"';
const EXIT_WITH_STATUS = '"$@" && read -r status <"$0" && exit "$status"';

/** Counts perf's events over the whole process. */
export function perfstatTool(chosenEvents: readonly string[] = []): Tool {
  requireProgram("perf", "the perfstat tool", "linux-perf");
  const events = chosenEvents.length > 0 ? [...new Set(chosenEvents.flatMap(splitEventList))] : DEFAULT_EVENTS;
  return {
    name: "perfstat",
    metrics: events.map((name) => ({ name, unit: perfEventUnit(name) })),
    async measure(subject, context) {
      const command = await subject.command();
      const values: Record<string, number | null> = {};
      for (let first = 0; first < events.length; first += EVENTS_PER_RUN) {
        Object.assign(values, await count(command, events.slice(first, first + EVENTS_PER_RUN), context));
      }
      return { values };
    },
  };
}

/** Splits "cycles,cpu/event=1,umask=2/" at the commas that stand outside slashes. */
function splitEventList(list: string): string[] {
  return list.match(/(?:[^,/]|\/[^/]*\/)+/g) ?? [list];
}

async function count(
  command: Command,
  events: readonly string[],
  context: PluginContext,
): Promise<Record<string, number | null>> {
  const [counts, status] = [join(context.scratchDir, "counts"), join(context.scratchDir, "status")];
  const perf = ["perf", "stat", "-x", ";", "-o", counts, ...events.flatMap((event) => ["-e", event]), "--"];
  const counted = ["/bin/sh", "-c", NOTE_STATUS, status, ...command.argv];
  await context.run({ ...command, argv: ["/bin/sh", "-c", EXIT_WITH_STATUS, status, ...perf, ...counted] });
  return parsePerfStat(textOf(diskSource(counts)), events);
}
