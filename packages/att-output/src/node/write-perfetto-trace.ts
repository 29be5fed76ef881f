import type { TaskOptions, Warning } from "@diag/calls";
import { validate } from "@diag/calls";
import { claimFile, NODE_RUNTIME, TRACE_FILE } from "@diag/io/node";
import { count } from "@diag/terminal";
import * as z from "zod";
import { CaptureLog } from "../analyse/capture/capture-log.ts";
import { alignClocks, shiftsByEngine } from "../analyse/shape/clocks.ts";
import { describeWaves, launchedWaves } from "../analyse/shape/occupancy.ts";
import { eachRun } from "../each-run.ts";
import { type FoundRuns, findRuns } from "../find-runs.ts";
import type { Capture } from "../model/run.ts";
import { EngineTables } from "../model/storage/engine-tables.ts";
import { withSpool } from "../model/storage/spool.ts";
import { type InputOptions, inputShape, pathSchema } from "./input-options.ts";
import { withRequest } from "./open-request.ts";
import { MAX_DETAIL_EVENTS, PerfettoEvents } from "./write/perfetto-events.ts";
import { writeTextFile } from "./write/text-file.ts";

/**
 * Writes the waves, their instructions and states, and the occupancy as a trace for ui.perfetto.dev, in which
 * a nanosecond stands for a cycle. A `path` that ends in `.gz` is gzipped. Returns what the trace lacks.
 *
 * @example
 * await writePerfettoTrace("capture", "kernel.json.gz");
 */
export async function writePerfettoTrace(
  input: string,
  path: string,
  options: InputOptions = {},
): Promise<{
  /** What the trace lacks: runs that could not be read, and detail that was left out. */
  warnings: Warning[];
}> {
  const settings = validate(z.strictObject(inputShape), options, "writePerfettoTrace", "invalid_option");
  validate(pathSchema, path, "writePerfettoTrace: path", "invalid_option");
  await claimFile(path, TRACE_FILE, [input]);
  return withRequest(input, settings, async (request) => writeRuns(path, await findRuns(request), settings));
}

function writeRuns(path: string, found: FoundRuns, task: TaskOptions): Promise<{ warnings: Warning[] }> {
  return writeTextFile(path, TRACE_FILE, async (append) => {
    const events = new PerfettoEvents(append);
    const { warnings } = await eachRun(found, async (run) => addRun(events, run.name, await run.open(task), task));
    events.finish();
    const message =
      `The Perfetto trace holds only the outline of ${count(events.outlinedWaves, "wave")}, ` +
      `to stay within ${count(MAX_DETAIL_EVENTS, "event")}.`;
    return { warnings: events.outlinedWaves > 0 ? [...warnings, { code: "perfetto_shortened", message }] : warnings };
  });
}

/** The clocks must be known before the first wave is written, so a quick pass comes first. */
async function addRun(events: PerfettoEvents, name: string, capture: Capture, task: TaskOptions): Promise<void> {
  const log = new CaptureLog(capture.code);
  const shiftOf = await withSpool(NODE_RUNTIME, async (spool) => {
    const tables = new EngineTables(spool);
    await capture.read(
      (batch) => {
        log.add(batch);
        if (batch.kind === "rows") tables.append(log.se, batch.of, batch.table);
      },
      { ...task, skipWaves: true },
    );
    const active = tables.engines.filter((se) => tables.get(se, "occupancy").length > 0);
    const shifts = shiftsByEngine(alignClocks(tables, active, log.realtimeHertz));
    events.addOccupancy(name, describeWaves(launchedWaves(tables, shifts)).occupancy);
    return shifts;
  });
  let se = 0;
  await capture.read((batch) => {
    if (batch.kind === "engine") se = batch.se;
    if (batch.kind === "wave") events.addWave(name, se, shiftOf(se), batch.wave, capture.code);
  }, task);
}
