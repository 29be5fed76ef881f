import { count, inert, palette, type TextOptions } from "@diag/terminal";
import type { WatchEvent } from "../model/watch-event.ts";
import { nameDuration } from "../model/wording.ts";
import { formatAnalysis } from "./analysis-text.ts";

/**
 * One event of `watchJob` as text for a terminal.
 *
 * @example
 * await watchJob({ outDir: "watch", onEvent: (event) => console.log(formatWatchEvent(event)) });
 */
export function formatWatchEvent(event: WatchEvent, options: TextOptions = {}): string {
  const paint = palette(options);
  switch (event.kind) {
    case "connected":
      return `Watching ${count(event.worldSize, "rank")}. ${nameDuration(event.stallMs)} without progress is a stall.`;
    case "dump":
      return paint.faint(`Wrote ${inert(event.path)}`);
    case "stall": {
      const saved = event.bundlePath === null ? "" : ` The evidence is in ${inert(event.bundlePath)}`;
      return `${paint.bad(`Progress has stopped.${saved}`)}\n${formatAnalysis(event.analysis, options)}`;
    }
    case "command": {
      const ending = event.exitCode === null ? "was stopped" : `exited with ${event.exitCode}`;
      return [
        `The command ${ending}.`,
        ...event.output
          .split(/\r?\n/)
          .filter(Boolean)
          .map((line) => `  ${inert(line)}`),
      ].join("\n");
    }
    case "resumed":
      return paint.good("The job moves again.");
    case "problem":
      return paint.doubt(inert(event.message));
  }
}
