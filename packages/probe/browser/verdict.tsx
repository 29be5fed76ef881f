import type { JSX } from "preact";
import type { RunCheck } from "../src/model/results.ts";
import { stepName } from "../src/model/step-name.ts";
import type { ChangeView } from "./view-state.ts";

const MAX_LISTED = 6;
const TONES = { healthy: "good", fault: "findings bad", undecided: "doubt" } as const;

/** What `diag probe check` says of the whole run, whichever phase is shown. */
export function Verdict({ verdict, change }: { verdict: RunCheck; change: ChangeView }): JSX.Element {
  const { status = "undecided", summary, findings, gaps = [], warnings } = verdict;
  const [first] = findings;
  return (
    <div class={`verdict answer ${TONES[status]}`}>
      {first ? <b>The first bad step is {stepName(first)}.</b> : summary}
      {first && gaps.length > 0 && ` Not checked: ${gaps.map(({ message }) => message).join(", ")}.`}
      {findings.length + warnings.length > 0 && (
        <ul>
          {findings.slice(0, MAX_LISTED).map((finding) => (
            <li key={finding.phase + finding.message}>
              <button type="button" onClick={() => change({ phase: finding.phase, step: String(finding.firstStep) })}>
                Step {stepName(finding)}
              </button>{" "}
              {finding.message}
              {finding.recovered && `. It recovered at step ${finding.recoveredAt}`}
              {finding === first &&
                first.earliestSign &&
                first.earliestSign.message !== first.message &&
                `. Its earliest sign is at step ${first.earliestSign.step}: ${first.earliestSign.message}`}
            </li>
          ))}
          <More total={findings.length} />
          {warnings.slice(0, MAX_LISTED).map(({ message }) => (
            <li class="doubt" key={message}>
              {message}
            </li>
          ))}
          <More total={warnings.length} />
        </ul>
      )}
    </div>
  );
}

function More({ total }: { total: number }): JSX.Element | null {
  return total > MAX_LISTED ? <li>and {total - MAX_LISTED} more, which diag probe check lists</li> : null;
}
