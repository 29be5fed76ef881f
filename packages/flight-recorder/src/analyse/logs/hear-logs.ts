import { DiagError, type Warning } from "@diag/calls";
import { count, listSome } from "@diag/terminal";
import { createdAtMs } from "../../model/dump.ts";
import type { Evidence } from "../../model/evidence.ts";
import { attemptFolderOf, formatQuote, type LogFile, type Statement } from "../../model/testimony.ts";
import { Memberships } from "../job/memberships.ts";
import { toTestimony } from "./accounts.ts";
import { separateAttempts } from "./attempts.ts";

// Far more than a file server's clock is off from its nodes'.
const CLOCK_SLACK_MS = 120_000;

/** The evidence, with what the logs say of one attempt: by default the latest. `attempt` counts from 1. */
export function hearLogs(evidence: Evidence, all: readonly LogFile[], attempt?: number): Evidence {
  const lastEntryMs = evidence.dumps.reduce(
    (most, { dump }) => Math.max(most, dump.length > 0 ? createdAtMs(dump, dump.length - 1) : 0),
    0,
  );
  const isOlder = ({ modifiedMs }: LogFile): boolean =>
    modifiedMs !== undefined && modifiedMs < lastEntryMs - CLOCK_SLACK_MS;
  // That an attempt was made, and logged no failure, tells something too.
  const telling = all.filter(({ statements, path }) => statements.length > 0 || attemptFolderOf(path));
  const older = attempt === undefined ? telling.filter(isOlder) : [];
  const attempts = separateAttempts(telling.filter((file) => !older.includes(file)));
  if (attempt !== undefined && attempt > Math.max(1, attempts.length))
    throw new DiagError(
      "invalid_option",
      `there is no attempt ${attempt}: the logs hold ${count(attempts.length, "attempt")}`,
    );
  const chosen = attempt ?? attempts.length;
  const statements = attempts[chosen - 1] ?? [];
  const damage = all.flatMap((file) => file.damage ?? []);
  const warnings: Warning[] = damage.map((message) => ({
    code: "damaged_log",
    message: `${message.replace(/\.$/, "")}.`,
  }));
  if (older.length > 0) {
    const message = `Set aside as an earlier run's: ${listSome(older.map(({ path }) => path))}, last written before the dumps' newest entries.`;
    warnings.push({ code: "stale_log", message });
  }
  if (attempts.length > 1) {
    const others = attempts.flatMap((own, index) =>
      index + 1 === chosen ? [] : `${index + 1} (${describeAttempt(own)})`,
    );
    const message = `The logs hold ${attempts.length} attempts, and this is number ${chosen}. Choose another with --attempt: ${listSome(others.reverse())}.`;
    warnings.push({ code: "several_attempts", message });
  }
  // Dumps are overwritten at each attempt, so they say nothing of an earlier one.
  const dumps = chosen < attempts.length ? { dumps: [], unusable: [] } : {};
  const heard = { ...evidence, ...dumps, warnings: [...evidence.warnings, ...warnings] };
  if (statements.length === 0 && damage.length === 0 && heard.dumps.length > 0) return heard;
  const testimony = toTestimony(
    statements,
    all.map(({ path }) => path),
    { isCut: damage.length > 0, hasDumps: heard.dumps.length > 0 },
  );
  const memberships = new Memberships(heard);
  const highest = [...testimony.accounts.keys()].at(-1) ?? -1;
  if (memberships.listsWorld && highest >= memberships.leastWorldSize) {
    const message = `The logs show rank ${highest}, and the dumps a job of ${count(memberships.leastWorldSize, "rank")}, so the logs were set aside as another job's.`;
    return { ...heard, warnings: [...heard.warnings, { code: "stale_log", message }] };
  }
  const open = all.filter(({ endsMidLine }) => endsMidLine).map(({ path }) => path);
  if (open.length > 0)
    heard.warnings.push({
      code: "cut_log",
      message: `${listSome(open)}: ends in the middle of a line, so more may have followed.`,
    });
  const hosts = [...testimony.accounts].flatMap(([rank, { host }]) =>
    host && host !== "localhost" ? [[rank, host] as const] : [],
  );
  return { ...heard, testimony, hosts: new Map([...evidence.hosts, ...(testimony.hasGlobalRanks ? hosts : [])]) };
}

function describeAttempt(statements: readonly Statement[]): string {
  const first = statements.find(({ kind }) => kind !== "closing");
  return first ? formatQuote({ ...first.quote, text: first.quote.text.slice(0, 60) }) : "no failure";
}
