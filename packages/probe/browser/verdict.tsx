import type { Warning } from "@diag/calls";
import { count } from "@diag/terminal";
import type { JSX } from "preact";
import { MAX_LISTED_RELAPSES } from "../src/model/episode.ts";
import type { Finding, RunCheck } from "../src/model/results.ts";
import { stepName } from "../src/model/step-name.ts";
import { relapseText } from "../src/present/relapse-text.ts";
import { isChosen, spellsOf } from "./findings.ts";
import { usePaged } from "./paged.tsx";
import type { View } from "./view-state.ts";

const LISTED_PER_PAGE = 50;
const RELAPSES_PER_PAGE = 5;
const TONES = { healthy: "good", fault: "findings bad", undecided: "doubt" } as const;

interface VerdictProps {
  readonly verdict: RunCheck;
  readonly view: View;
  readonly onChoose: (finding: Finding) => void;
}

/** What `diag probe check` says of a whole run, whichever phase is shown. */
export function Verdict({ verdict, view, onChoose }: VerdictProps): JSX.Element {
  const { status = "undecided", summary, findings, gaps = [], warnings } = verdict;
  const [first] = findings;
  const chosen = findings.filter((finding) => isChosen(finding, view));
  const [shown, more] = usePaged(findings, LISTED_PER_PAGE, "findings", chosen);
  return (
    <div class={`verdict answer ${TONES[status]}`}>
      {first ? <b>The first bad step is {stepName(first)}.</b> : summary}
      {first && gaps.length > 0 && ` Not checked: ${gaps.map(({ message }) => message).join(", ")}.`}
      {first && (
        <ol>
          {shown.map((finding) => (
            <li key={finding.phase + finding.message}>
              <button
                type="button"
                class="finding"
                aria-current={chosen.includes(finding)}
                onClick={() => onChoose(finding)}
              >
                <b>Step {stepName(finding)}</b> {findingText(finding, finding === first)}
              </button>
              {finding.relapses && <Relapses finding={finding} onChoose={onChoose} />}
            </li>
          ))}
        </ol>
      )}
      {more}
      {warnings.length > 0 && <Warnings warnings={warnings} startsOpen={status === "undecided"} />}
    </div>
  );
}

function Relapses({ finding, onChoose }: Pick<VerdictProps, "onChoose"> & { finding: Finding }): JSX.Element {
  const relapses = spellsOf(finding).slice(1);
  const [shown, more] = usePaged(relapses, RELAPSES_PER_PAGE, "steps");
  return (
    <p class="relapses">
      {shown.map((relapse) => (
        <button type="button" class="link" key={relapse.firstStep} onClick={() => onChoose(relapse)}>
          Go to step {stepName(relapse)}
        </button>
      ))}
      {more || (relapses.length >= MAX_LISTED_RELAPSES && `Only the first ${MAX_LISTED_RELAPSES} are listed.`)}
    </p>
  );
}

function findingText(finding: Finding, isFirst: boolean): string {
  const { message, recovered, recoveredAt, earliestSign: sign } = finding;
  const course = relapseText(finding) ?? (recovered && `recovered at step ${recoveredAt}`);
  return [
    message,
    course && `It ${course}`,
    isFirst && sign && sign.message !== message && `Its earliest sign is at step ${sign.step}: ${sign.message}`,
  ]
    .filter(Boolean)
    .join(". ");
}

function Warnings({ warnings, startsOpen }: { warnings: readonly Warning[]; startsOpen: boolean }): JSX.Element {
  const [shown, more] = usePaged(warnings, LISTED_PER_PAGE, "warnings");
  return (
    <details class="doubt" open={startsOpen}>
      <summary>{count(warnings.length, "warning")}</summary>
      <ul>
        {shown.map(({ message }) => (
          <li key={message}>{message}</li>
        ))}
      </ul>
      {more}
    </details>
  );
}
