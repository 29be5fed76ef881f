import type { Warning } from "@diag/calls";
import { count } from "@diag/terminal";
import { onRanks } from "../../model/fault.ts";
import type { StepDigest } from "./digest.ts";

/** Ranks that lack at a step. */
export interface Absence {
  readonly digest: StepDigest;
  readonly ranks: number[];
  /** The others had only just saved, so these may yet do so. */
  readonly isLate: boolean;
}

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
export function gapsOf(digests: readonly StepDigest[], late: readonly Absence[], unreadSteps: number): Gap[] {
  const gap = (code: string, size: number, one: string, many: string, details: readonly string[]): Gap[] =>
    size > 0 ? [{ code, count: size, message: count(size, one, many), details }] : [];
  const warnings = digests.flatMap((digest) => [...digest.warnings, ...digest.missing]);
  const dropped = digests.reduce((total, digest) => total + digest.dropped, 0);
  const firstDrop = digests.find((digest) => digest.dropped > 0)?.step;
  const clips = digests.flatMap(({ unseenClips }) => unseenClips);
  const leftOut = digests.flatMap((digest) => digest.leftOut);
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
        (key) => `"${key}": imported clips are not decoded, so only the viewer shows what they hold.`,
      ),
    ),
    ...gap("not_imported", leftOut.length, "part that the import left out", "parts that the import left out", leftOut),
    ...gap("late_rank", late.length, "step that awaits a rank", "steps that await a rank", late.map(lateMessage)),
    ...gap("unread_steps", unreadSteps, "step that is still being read", "steps that are still being read", []),
  ];
}

export function warningsOf({ code, details }: Gap): Warning[] {
  return details.map((message) => ({ code, message }));
}

function lateMessage({ digest, ranks }: Absence): string {
  return `At ${digest.phase} step ${digest.step}, the others have only just saved, and ${onRanks(ranks)} may yet do so.`;
}
