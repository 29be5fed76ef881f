// A log may hold several attempts at a job, and a folder the logs of several. Nothing marks where one begins, but
// nothing happens twice within one: a rank dies once, and a launcher ends once.
//
//   1  [rank2]: ValueError            6  [rank0]: RuntimeError: Timed out
//   2  failed (exitcode: 1)           7  [rank2]: RuntimeError: Timed out     rank 2 again, so the second attempt began
//                                                                             after the last ending before it, at line 2
import { groupBy } from "@diag/stats";
import { attemptFolderOf, type LogFile, type Statement } from "../../model/testimony.ts";

// The nodes of one job end within a timeout of each other, and Gloo's default is the longest.
const SAME_ATTEMPT_MS = 30 * 60_000;
// A launcher that gives up prints its summary at once. More lines than this without one mean that the job went on.
const LINES_AFTER_RESTART = 5;

/** The statements of each attempt, the latest last. */
export function separateAttempts(files: readonly LogFile[]): Statement[][] {
  const parts = files.flatMap((file) => {
    const { run: tree = file.path, number } = attemptFolderOf(file.path) ?? {};
    const all = splitFile(file);
    return all.map((statements, index) => ({
      statements,
      tree,
      // How far before the last attempt of its own file or tree it lies.
      age: number === undefined ? all.length - 1 - index : -number,
      modifiedMs: file.modifiedMs ?? 0,
    }));
  });
  const attempts: { age: number; statements: Statement[] }[] = [];
  const byTree = [...groupBy(parts, ({ tree }) => tree).values()].flatMap((own) =>
    [
      ...groupBy(
        own.toSorted((a, b) => a.age - b.age),
        ({ age }) => age,
      ).values(),
    ].map((same, age) => ({
      age,
      statements: same.flatMap(({ statements }) => statements),
      modifiedMs: Math.max(...same.map(({ modifiedMs }) => modifiedMs)),
    })),
  );
  const timeOf = (part: { statements: readonly Statement[] }): number => lastTime(part.statements) ?? Number.NaN;
  for (const part of byTree.sort((a, b) => a.age - b.age || timeOf(b) - timeOf(a) || b.modifiedMs - a.modifiedMs)) {
    const fits = attempts.find(
      (attempt) =>
        attempt.age === part.age &&
        !(Math.abs(timeOf(attempt) - timeOf(part)) > SAME_ATTEMPT_MS) &&
        !repeatsAny(attempt.statements, part.statements),
    );
    if (fits) for (const statement of part.statements) fits.statements.push(statement);
    else attempts.push({ age: part.age, statements: [...part.statements] });
  }
  return attempts.map(({ statements }) => statements).reverse();
}

function splitFile({ statements, lineCount }: LogFile): Statement[][] {
  const starts = [0];
  const seen = new Map<string, number>();
  // Where the latest ending, and the one before it, stop. A summary belongs to the ending before it.
  let [ended, endedBefore] = [0, 0];
  for (const [index, statement] of statements.entries()) {
    const key = onceKey(statement);
    const [earlier = -1, boundary] = [seen.get(key ?? ""), statement.kind === "exit" ? endedBefore : ended];
    if (earlier >= (starts.at(-1) ?? 0) && earlier < boundary) starts.push(boundary);
    if (statement.kind === "finished" && ended > (starts.at(-1) ?? 0)) starts.push(ended);
    if (key !== undefined) seen.set(key, index);
    if (statement.kind === "ending") endedBefore = ended;
    if (statement.kind === "ending" || statement.kind === "exit") ended = index + 1;
  }
  const parts = starts.map((start, index) => statements.slice(start, starts[index + 1]));
  const last = statements.at(-1);
  return last?.kind === "ending" && lineCount - last.quote.line > LINES_AFTER_RESTART ? [...parts, []] : parts;
}

/** Equal for two statements that cannot both be of one attempt, once a launcher has ended between them. */
function onceKey(statement: Statement): string | undefined {
  const { rank, localRank = 0, node } = statement.speaker;
  if (statement.kind === "ending") return statement.launcher && `launcher ${node} ${statement.launcher}`;
  // Launchers may share a host, but not their first rank.
  if (statement.kind === "exit") return statement.isRootCause ? `summary ${(rank ?? 0) - localRank}` : `exit ${rank}`;
  const isFirstTimeout = statement.kind === "timeout" && statement.quote.text.startsWith("[Rank");
  return rank !== undefined && (statement.kind === "error" || isFirstTimeout) ? `${statement.kind} ${rank}` : undefined;
}

/** `--tee` puts the same lines in two files, which is no repeat. */
function repeatsAny(known: readonly Statement[], added: readonly Statement[]): boolean {
  const byKey = groupBy(known, onceKey);
  return [...groupBy(added, onceKey)].some(([key, own]) => {
    const texts = key ? byKey.get(key)?.map(({ quote }) => quote.text) : undefined;
    return texts !== undefined && !own.some(({ quote }) => texts.includes(quote.text));
  });
}

function lastTime(statements: readonly Statement[]): number | undefined {
  return statements.findLast(({ atMs }) => atMs !== undefined)?.atMs;
}
