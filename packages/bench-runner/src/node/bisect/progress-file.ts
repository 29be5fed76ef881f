import { existsSync } from "node:fs";
import { DiagError, schemaName } from "@diag/calls";
import { jsonOf } from "@diag/io";
import { diskSource, type FileKind, writeFileOfKind } from "@diag/io/node";
import * as z from "zod";

const SAVED = { name: "diag.bench.bisection-samples", version: 1 } as const;
const KIND: FileKind = { name: "a saved bisection", start: /"diag\.bench\.bisection-samples"/, ending: /\.json$/i };

const savedSchema = z.object({
  schema: schemaName(SAVED.name, SAVED.version),
  /** A hash of all that was asked for. */
  fingerprint: z.string(),
  complete: z.boolean(),
  /** By purpose and commits: each round's values. The search is resumed by going through them again. */
  rounds: z.record(z.string(), z.array(z.array(z.number()))),
  /** By commit, why it cannot be measured. */
  skipped: z.record(z.string(), z.string()),
  /** What was found out about the ends, once they were measured. */
  warnings: z.array(z.object({ code: z.string(), message: z.string() })),
});
export type SavedBisection = z.infer<typeof savedSchema>;

export async function openProgress(
  path: string | undefined,
  resume: boolean,
  fingerprint: string,
): Promise<SavedBisection> {
  if (resume && path === undefined) throw new DiagError("invalid_option", "--resume needs --save FILE");
  if (path !== undefined && resume && existsSync(path)) {
    const earlier = jsonOf(diskSource(path), savedSchema);
    if (earlier.fingerprint === fingerprint) return earlier;
    throw new DiagError(
      "different_run",
      `${path}: was saved with other commits, commands or options, so it cannot be resumed`,
    );
  }
  if (path !== undefined && isUnfinished(path))
    throw new DiagError(
      "output_exists",
      `${path}: holds an unfinished search. Continue it with --resume, or delete it`,
    );
  const fresh = { schema: SAVED, fingerprint, complete: false, rounds: {}, skipped: {}, warnings: [] };
  await saveProgress(path, fresh);
  return fresh;
}

export async function saveProgress(path: string | undefined, progress: SavedBisection): Promise<void> {
  if (path !== undefined) await writeFileOfKind(path, KIND, `${JSON.stringify(progress)}\n`);
}

function isUnfinished(path: string): boolean {
  try {
    const { complete, rounds } = jsonOf(diskSource(path), savedSchema);
    return !complete && Object.keys(rounds).length > 0;
  } catch {
    return false;
  }
}
