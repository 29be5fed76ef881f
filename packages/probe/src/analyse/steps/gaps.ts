import type { Warning } from "@diag/calls";
import { count } from "@diag/terminal";
import type { Omissions } from "../../model/omissions.ts";

/** One kind of thing that the checks could not see. */
export interface Gap {
  readonly code: string;
  readonly count: number;
  /** For the answer's sentence. */
  readonly message: string;
  readonly details: readonly string[];
}

const UNREAD = [
  ["unreadable_record", "unreadable record", "unreadable records"],
  ["not_encoded", "tensor that could not be shown", "tensors that could not be shown"],
  ["missing_file", "missing media file", "missing media files"],
] as const;

/** All that stands between finding nothing and an all-clear. */
export function gapsOf(parts: readonly Omissions[], late: readonly string[], unreadSteps: number): Gap[] {
  const gap = (code: string, size: number, one: string, many: string, details: readonly string[]): Gap[] =>
    size > 0 ? [{ code, count: size, message: count(size, one, many), details }] : [];
  const warnings = parts.flatMap((part) => [...part.warnings, ...part.missing]);
  const dropped = parts.reduce((total, part) => total + part.dropped, 0);
  const firstDrop = parts.find((part) => part.dropped > 0)?.step;
  const clips = parts.flatMap(({ unseenClips }) => unseenClips);
  const leftOut = parts.flatMap((part) => part.leftOut);
  return [
    ...gap("dropped", dropped, "dropped value", "dropped values", [
      `The writers dropped ${count(dropped, "value")}, from about step ${firstDrop}. Run diag probe encode --follow beside the job, or raise the writer's limits.`,
    ]),
    ...UNREAD.flatMap(([code, one, many]) => {
      const details = warnings.filter((warning) => warning.code === code).map(({ message }) => message);
      return gap(code, details.length, one, many, details);
    }),
    ...gap(
      "clips_unchecked",
      clips.length,
      "imported clip",
      "imported clips",
      [...new Set(clips)].map(
        (key) =>
          `"${key}": the import could not decode its clips, for which it needs ffmpeg, so only the viewer shows what they hold.`,
      ),
    ),
    ...gap("not_imported", leftOut.length, "part that the import left out", "parts that the import left out", leftOut),
    ...gap("late_rank", late.length, "step that awaits a rank", "steps that await a rank", late),
    ...gap("unread_steps", unreadSteps, "step that is still being read", "steps that are still being read", []),
  ];
}

export function warningsOf({ code, details }: Gap): Warning[] {
  return details.map((message) => ({ code, message }));
}
