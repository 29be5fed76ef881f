import { isDiagError, type TaskOptions } from "@diag/calls";
import { glimpseOf, type Source } from "@diag/io";
import { attemptFolderOf, type LogFile } from "../model/testimony.ts";
import { LOG_FORMATS } from "./table.ts";

// PyTorch's and its launchers' own prefixes. A text that has none, and no statement, is not a job's log.
const JOB_PREFIX =
  /\[(rank|default)\d+\]:|\[[EWI]\d{3,4} [\d:.]+ \w+\.cpp|\[c10d\]|torch[./]distributed[./](run|launch|elastic)[\w./]*[:\]]|NCCL (INFO|WARN)/;

/** Reads those of the files that are logs, stacks or RAS reports. `plain` are named like logs, and show nothing of a job. */
export async function gatherLogs(
  files: readonly { source: Source; named: boolean }[],
  task: TaskOptions,
): Promise<{ logs: LogFile[]; plain: string[] }> {
  const [logs, plain]: [LogFile[], string[]] = [[], []];
  for (const [done, { source, named }] of files.entries()) {
    const glimpse = glimpseOf(source);
    try {
      const format = LOG_FORMATS.find(({ mayBe }) => mayBe(glimpse, named));
      if (!format) continue;
      task.onProgress?.({ label: "Reading logs", done, total: files.length });
      const log = await format.read(source, task);
      if (log.statements.length > 0 || log.damage || JOB_PREFIX.test(glimpse.text) || attemptFolderOf(source.path))
        logs.push(log);
      else if (format.mayBe(glimpse, false)) plain.push(source.path);
    } catch (error) {
      if (!isDiagError(error)) throw error;
      logs.push({ path: source.path, modifiedMs: undefined, lineCount: 0, statements: [], damage: error.message });
    }
  }
  return { logs, plain };
}
