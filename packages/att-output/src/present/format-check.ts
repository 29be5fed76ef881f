import { inert, palette, type TextOptions } from "@diag/terminal";
import type { Check } from "../model/check.ts";
import { isUnread } from "../model/run.ts";
import { describeTotals, joinSections, limitRuns, runWarningLines, unreadLines, warningLines } from "./text-layout.ts";

const ANSWERS = { ok: "is valid", invalid: "has damaged or invalid files", useless: "is of little use as it is" };

/**
 * What `checkTrace` found, as text.
 *
 * @example
 * console.log(formatCheck(await checkTrace("capture")));
 */
export function formatCheck({ runs, warnings: unread }: Check, options: TextOptions = {}): string {
  const paint = palette(options);
  const worstFirst = runs.toSorted((a, b) => Number(a.status === "ok") - Number(b.status === "ok"));
  const answers = worstFirst.map(({ name, status, totals, gaps = [], warnings }) => {
    const hasDoubts = status === "ok" && warnings.length > 0;
    const tone = status !== "ok" ? paint.bad : hasDoubts ? paint.doubt : paint.good;
    const amounts = totals.waves > 0 ? `: ${describeTotals(totals)} read` : "";
    return tone(
      `${inert(name)} ${ANSWERS[status]}${hasDoubts ? ", with warnings" : ""}${[amounts, ...gaps].join("; ")}.`,
    );
  });
  const problems = runs.map(({ name, problems: warnings }) => ({ name, warnings }));
  const doubts = runs.map(({ name, warnings, problems: known }) => {
    const messages = new Set(known.map(({ message }) => message));
    return { name, warnings: warnings.filter(({ message }) => !messages.has(message)) };
  });
  return joinSections(
    [...unreadLines(unread, paint), ...limitRuns(answers)],
    [
      ...warningLines(unread.filter(isUnread), paint, "problem"),
      ...warningLines(
        unread.filter((warning) => !isUnread(warning)),
        paint,
      ),
      ...runWarningLines(problems, paint, "problem"),
      ...runWarningLines(doubts, paint),
    ],
  );
}
