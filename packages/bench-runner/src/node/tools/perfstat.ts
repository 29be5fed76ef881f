import { join } from "node:path";
import { textOf } from "@diag/io";
import { diskSource } from "@diag/io/node";
import { parsePerfStat } from "../../formats/tool-output/perf-stat.ts";
import { perfEventUnit } from "../../model/metric.ts";
import type { Command, PluginContext, Tool } from "../../model/plugins.ts";
import { plainShell } from "../launch/plain-shell.ts";
import { requireProgram } from "../launch/require-program.ts";

const DEFAULT_EVENTS = ["task-clock", "instructions"];
// With more, the kernel may take turns between counters.
const EVENTS_PER_RUN = 2;

// perf exits 0 when its child dies of a signal. So one shell around the command notes its status in the file $0,
// and another around perf exits with that. The inner shell is counted, equally on all sides.
const NOTE_STATUS = '"$@"; echo $? >"$0"';
const EXIT_WITH_STATUS = '"$@" && read -r status <"$0" && exit "$status"';

/** Counts perf's events over the whole process. */
export function perfstatTool(chosenEvents: readonly string[] = []): Tool {
  requireProgram("perf", "the perfstat tool", "linux-perf");
  const asked = chosenEvents.length > 0 ? [...new Set(chosenEvents.flatMap(splitEventList))] : DEFAULT_EVENTS;
  const [groups, singles] = [asked.filter((one) => one.startsWith("{")), asked.filter((one) => !one.startsWith("{"))];
  const runs = [
    ...singles.flatMap((_, index) =>
      index % EVENTS_PER_RUN === 0 ? [singles.slice(index, index + EVENTS_PER_RUN)] : [],
    ),
    ...groups.map((group) => [group]),
  ];
  const events = asked.flatMap(membersOf);
  return {
    name: "perfstat",
    metrics: events.map((name) => ({ name, unit: perfEventUnit(name) })),
    async measure(subject, context) {
      const command = await subject.command();
      const values: Record<string, number | null> = {};
      for (const run of runs) Object.assign(values, await count(command, run, context));
      return { values };
    },
  };
}

/** Splits "cycles,cpu/event=1,umask=2/" at the commas that stand outside slashes and braces. */
function splitEventList(list: string): string[] {
  return list.match(/(?:[^,/{]|\/[^/]*\/|\{[^}]*\})+/g) ?? [list];
}

/** The events of a group such as "{cycles,instructions}:u", under the names that perf prints. */
function membersOf(event: string): string[] {
  const inside = /^\{(.*)\}/.exec(event)?.[1];
  return inside === undefined ? [event] : splitEventList(inside);
}

async function count(
  command: Command,
  events: readonly string[],
  context: PluginContext,
): Promise<Record<string, number | null>> {
  const [counts, status] = [join(context.scratchDir, "counts"), join(context.scratchDir, "status")];
  // On a hybrid CPU, each kind of core has a counter, and perf would scale each up to the whole run.
  const perf = [
    "perf",
    "stat",
    "--no-scale",
    "-x",
    ";",
    "-o",
    counts,
    ...events.flatMap((event) => ["-e", event]),
    "--",
  ];
  const shell = plainShell({ ...process.env, ...command.env });
  const counted = [...shell, "-c", NOTE_STATUS, status, ...command.argv];
  await context.run({ ...command, argv: [...shell, "-c", EXIT_WITH_STATUS, status, ...perf, ...counted] });
  return parsePerfStat(textOf(diskSource(counts)), events.flatMap(membersOf));
}
