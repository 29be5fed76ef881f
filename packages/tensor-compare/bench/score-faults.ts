import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { jsonOf } from "@diag/io";
import { diskSource } from "@diag/io/node";
import * as z from "zod";
import { compareDumps } from "../src/index.ts";

const truthSchema = z.array(
  z.object({ case: z.string(), kind: z.string().nullable(), name: z.string(), layer: z.number() }),
);

// Faults that the injector plants as having no name, and the kind that is true of each.
const TRUE_KINDS: Readonly<Record<string, string>> = {
  "unknown:bias": "channel_offset",
  "unknown:channel_gain": "channel_scale",
  "unknown:scale_and_offset": "channel_scale",
  "unknown:token_gain": "token_scale",
  "unknown:token_order": "rows_permuted",
};

export interface Outcome {
  /** What was planted; `null` for a clean run. */
  readonly planted: string | null;
  readonly named: string | undefined;
  readonly rightTensor: boolean;
  /** A failure or a warning of a jump. */
  readonly alarm: boolean;
}

/** Has the injector make its runs in `dir`, and compares each pair with the default options. */
export async function scoreFaults(
  python: string,
  dir: string,
  faults: number,
  cleanRuns: number,
  seed: number,
): Promise<Outcome[]> {
  execFileSync(python, [
    "-B",
    join(import.meta.dirname, "inject_faults.py"),
    dir,
    ...[faults, cleanRuns, seed].map(String),
  ]);
  const outcomes: Outcome[] = [];
  for (const truth of jsonOf(diskSource(join(dir, "truth.json")), truthSchema)) {
    const { exitCode, firstDivergent, warnings } = await compareDumps(
      join(dir, truth.case, "baseline"),
      join(dir, truth.case, "target"),
    );
    outcomes.push({
      planted: truth.kind,
      named: firstDivergent?.diagnosis?.kind,
      rightTensor: firstDivergent?.name === truth.name && firstDivergent.tags.layer_id === String(truth.layer),
      alarm: exitCode === 1 || warnings.some(({ code }) => code === "error_jump"),
    });
  }
  return outcomes;
}

export function isWrongKind({ planted, named }: Outcome): boolean {
  return named !== undefined && named !== "unexplained" && named !== (TRUE_KINDS[planted ?? ""] ?? planted);
}

export function isKnownKind({ planted }: Outcome): boolean {
  return planted !== null && !planted.startsWith("unknown:");
}
