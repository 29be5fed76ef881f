import type { Warning } from "@diag/calls";
import { isDiagError } from "@diag/calls";
import { asDamage } from "./formats/damage.ts";
import type { Run } from "./model/run.ts";

const FAULTS_OF_ONE_RUN = new Set(["empty_file", "wrong_format", "truncated", "unsupported", "decoder_failed"]);

/** Works through the runs. One that cannot be read is named in a warning, unless none can. */
export async function eachRun<T>(
  { runs, skipped }: { readonly runs: readonly Run[]; readonly skipped: readonly Warning[] },
  work: (run: Run) => Promise<T>,
): Promise<{ runs: T[]; warnings: Warning[] }> {
  const results: T[] = [];
  const warnings: Warning[] = [];
  let firstFailure: unknown;
  for (const run of runs) {
    try {
      results.push(await work(run));
    } catch (error) {
      if (!isDiagError(error) || !FAULTS_OF_ONE_RUN.has(error.code)) throw error;
      firstFailure ??= error;
      warnings.push(asDamage(error, `The run ${run.name} was left out`));
    }
  }
  if (results.length === 0) throw firstFailure;
  return { runs: results, warnings: [...warnings, ...skipped] };
}

/** The same run, which gives these warnings to whoever reads it. */
export function warnedRun(run: Run, warnings: readonly Warning[]): Run {
  return {
    ...run,
    async open(task) {
      const capture = await run.open(task);
      return {
        ...capture,
        read(sink, options) {
          for (const warning of warnings) sink({ kind: "warning", warning });
          return capture.read(sink, options);
        },
      };
    },
  };
}
