import type { DiagErrorCode, Warning } from "@diag/calls";
import { createPacer, DiagError, type TaskOptions } from "@diag/calls";
import type { Input } from "@diag/io";
import { listSome } from "@diag/terminal";
import { isBlank } from "../model/dump.ts";
import type { Evidence, RankDump, UnusableDump } from "../model/evidence.ts";
import type { LogFile } from "../model/testimony.ts";
import { hostInPrefix, parseDumpName, ranksOfCopies, resemblance } from "./dump/file-names.ts";
import { Interner } from "./dump/interner.ts";
import { attemptRead, type ReadFiles, type ReadResult } from "./dump-file.ts";
import { findFiles } from "./find-files.ts";
import { gatherLogs } from "./gather-logs.ts";
import { parseDump } from "./parse-dump.ts";

const HOW_TO_ENABLE =
  "To get dumps, start the job through `diag flight run`, or with TORCH_FR_BUFFER_SIZE=2000 (TORCH_NCCL_TRACE_BUFFER_SIZE before PyTorch 2.8), " +
  "TORCH_NCCL_DUMP_ON_TIMEOUT=1 and TORCH_FR_DUMP_TEMP_FILE=FOLDER/trace_rank_";

/** A dump that is already in memory. */
export interface DumpInMemory {
  /** The global rank that wrote it. A dump does not say so itself. */
  readonly rank: number;
  /** A pickle's bytes, JSON as bytes or text, or the object that either holds. */
  readonly data: Uint8Array | string | object;
  /** The machine that the rank ran on. Default: unknown. */
  readonly host?: string | undefined;
}

interface Attempt {
  readonly rank: number;
  readonly source: string;
  readonly result: ReadResult;
}

/** Reads all dumps and logs that can be read. Throws only when none can. */
export async function gatherDumps(
  inputs: readonly Input[],
  inMemory: readonly DumpInMemory[],
  task: TaskOptions & { readonly prefix: string | undefined; readonly readFiles: ReadFiles },
): Promise<Evidence & { logs: LogFile[] }> {
  const { files: found, all, withoutRank, skipped } = await findFiles(inputs, task.prefix, task.signal);
  const results = await task.readFiles(
    found.map(({ source }) => source),
    task,
  );
  const files = found.map((file) => ({ ...file, path: file.source.path }));
  const readable = files.filter((_, index) => isDump(results[index])).map(({ path }) => path);
  const dumpPaths = new Set(readable);
  const { logs, plain } = await gatherLogs(
    all.filter(({ source }) => !dumpPaths.has(source.path)),
    task,
  );
  const logPaths = new Set(
    logs.flatMap(({ path, statements, damage }) => (damage && statements.length === 0 ? [] : path)),
  );
  // The digits in "slurm-123.out" are no rank.
  const plainPaths = new Set(plain);
  const isText = (path: string): boolean => logPaths.has(path) || plainPaths.has(path);
  const resemblesDump =
    readable.length > 0
      ? resemblance(readable)
      : (path: string) => logPaths.size === 0 || /trace|dump/i.test(parseDumpName(path).prefix);
  const rankOfCopy = ranksOfCopies(readable);
  const attempts = files.flatMap(({ path, rank, named }, index): Attempt[] => {
    const result = results[index];
    return result && !isText(path) && (isDump(result) || named || resemblesDump(path))
      ? [{ rank: rankOfCopy(path) ?? rank, source: path, result }]
      : [];
  });
  const hosts = hostsInNames(attempts);

  const interner = new Interner();
  const pace = createPacer(task.signal);
  for (const { rank, data, host } of inMemory) {
    await pace();
    const source = `the dump of rank ${rank}`;
    attempts.push({ rank, source, result: attemptRead(() => parseDump(data, source, interner)) });
    if (host !== undefined) hosts.set(rank, host);
  }

  const dumps: RankDump[] = [];
  const unusable: (UnusableDump & { code: DiagErrorCode })[] = [];
  for (const { rank, source, result } of attempts) {
    if (isDump(result)) dumps.push({ rank, source, dump: result.dump });
    else unusable.push({ rank, ...result });
  }
  const unranked = withoutRank
    .filter((path) => !isText(path))
    .map((path) => ({
      path,
      code: "wrong_format" as const,
      message:
        logs.find((log) => log.path === path)?.damage ??
        `${path}: has no line that is known from a PyTorch job's log, and a dump's name must end in its rank`,
    }));
  const unsearched = skipped.map((own) => ({ ...own, code: "not_found" as const }));
  const isEmpty = dumps.every(({ dump }) => isBlank(dump));
  if (isEmpty && logPaths.size === 0)
    throw nothingUsable(
      inputs.map(({ path }) => path),
      dumps,
      [
        ...unusable,
        ...unranked,
        ...unsearched,
        ...plain.map((path) => ({
          code: "wrong_format" as const,
          message: `${path}: has no line that is known from a PyTorch job's log`,
        })),
      ],
    );

  // Such as "trace_2.zst" beside "trace_0" and "trace_1".
  const ranks = new Set(attempts.map(({ rank }) => rank));
  const prefixes = new Set(readable.map((path) => parseDumpName(path).prefix));
  const inOtherForm = files.flatMap(({ path, rank }, index) => {
    const result = results[index];
    const isLeftOut =
      result && !isText(path) && !isDump(result) && !ranks.has(rank) && prefixes.has(parseDumpName(path).prefix);
    return isLeftOut ? [{ path, message: result.message }] : [];
  });
  const leftOut = [...unranked, ...unsearched, ...inOtherForm];
  const reasons = listSome(leftOut.map(({ message }) => message.replace(/\.$/, "")));
  const warnings: Warning[] = leftOut.length > 0 ? [{ code: "ignored_file", message: `Left out: ${reasons}.` }] : [];
  return {
    dumps: isEmpty ? [] : dumps,
    logs,
    unusable,
    skippedPaths: leftOut.map(({ path }) => path),
    hosts,
    warnings,
  };
}

function isDump(result: ReadResult | undefined): result is Extract<ReadResult, { dump: unknown }> {
  return result !== undefined && "dump" in result;
}

/** A word that all names share may be a job's name, unless it has a digit in it, as hosts do. */
function hostsInNames(attempts: readonly Attempt[]): Map<number, string> {
  const hosts = new Map<number, string>();
  for (const { rank, source } of attempts) {
    const host = hostInPrefix(parseDumpName(source).prefix);
    // Two dumps of one rank that differ in this word are named by their buffer, not by their host.
    if (host !== undefined && (hosts.get(rank) ?? host) !== host) return new Map();
    if (host !== undefined) hosts.set(rank, host);
  }
  const [only, ...others] = new Set(hosts.values());
  return others.length === 0 && !/[a-z].*\d/i.test(only ?? "") ? new Map() : hosts;
}

function nothingUsable(
  paths: readonly string[],
  blank: readonly RankDump[],
  failures: readonly { code: DiagErrorCode; message: string }[],
): DiagError {
  const reasons = [
    ...blank.map(({ source }) => `${source}: the recorder was off`),
    ...failures.map(({ message }) => message),
  ];
  const found =
    reasons.length > 0
      ? listSome(reasons)
      : `${listSome(paths) || "the input"}: holds no file whose name ends in a rank, and no job's log`;
  const [only, ...others] = new Set(failures.map(({ code }) => code));
  const code = only !== undefined && others.length === 0 && blank.length === 0 ? only : "no_usable_dump";
  return new DiagError(code, `no usable dump: ${found.replace(/[.?]$/, "")}. ${HOW_TO_ENABLE}`);
}
