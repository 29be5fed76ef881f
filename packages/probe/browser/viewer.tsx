import type { JSX } from "preact";
import type { Finding } from "../src/model/results.ts";
import type { ViewerPage } from "../src/model/viewer-data.ts";
import { groupsIn } from "./cards.ts";
import { goToFinding } from "./findings.ts";
import { GroupLinks, Groups } from "./groups.tsx";
import { Keyboard } from "./keyboard.tsx";
import { useFollowed } from "./load.ts";
import { useReveal } from "./reveal.ts";
import { runName } from "./side.ts";
import { StepControls } from "./step-controls.tsx";
import { Tools } from "./tools.tsx";
import { useScene } from "./use-scene.ts";
import { Verdict } from "./verdict.tsx";
import { placeOf, useView } from "./view-state.ts";
import { Zoom } from "./zoom.tsx";

export function Viewer({ page: first }: { page: ViewerPage }): JSX.Element {
  const { page, isCutOff } = useFollowed(first);
  const view = useView();
  const { position, scene, outlines, isLoading, isComplete, errors } = useScene(page, view);
  const reveal = useReveal(isComplete);
  if (!position) return <h1>Nothing has been recorded in {page.runs[0]?.name} yet.</h1>;

  const groups = scene ? groupsIn(scene) : [];
  const findings = outlines[0]?.verdict.findings ?? [];
  const choose = (finding: Finding, run = 0): void => {
    goToFinding(finding, run > 0 ? { ...view, against: "run" } : view);
    reveal();
  };
  const notes = [
    ...(isCutOff ? ["The server does not answer, so this page no longer follows the run."] : []),
    ...errors,
    ...(scene?.sides.flatMap(({ doubts }) => doubts) ?? []),
  ];
  // While a run is followed, each card says which step it shows, and a sign at every step would only blink.
  const isAwaited = isLoading && (view.step !== undefined || !page.live || !scene);
  const isElsewhere = view.step && Number(view.step) !== position.step;
  const absence = `Step ${view.step} ${page.live ? "was not saved" : "is not in this export"}. Step ${position.step} is the nearest.`;
  const status = (
    <p role="status" class={isAwaited ? "status loading" : "status"}>
      {isAwaited ? `Loading step ${position.step}…` : isElsewhere && absence}
    </p>
  );
  return (
    <div class={page.live ? "viewer live" : "viewer"}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must reach it to scroll it */}
      <aside tabIndex={0} aria-label="What was found">
        {[...new Set(notes)].map((note) => (
          <p class="doubt" key={note}>
            {note}
          </p>
        ))}
        {page.runs.map(({ name }, run) => (
          <section key={run}>
            <h1>{runName(page.runs, name, run)}</h1>
            {outlines[run] ? (
              <Verdict verdict={outlines[run].verdict} view={view} onChoose={(finding) => choose(finding, run)} />
            ) : (
              <p class="answer">Checking…</p>
            )}
          </section>
        ))}
      </aside>
      <div class="run">
        <div class="controls">
          <StepControls {...{ page, view, position, findings }} />
          {scene && <Tools scene={scene} position={position} onJump={reveal} />}
          {scene && <GroupLinks scene={scene} groups={groups} onJump={reveal} />}
        </div>
        <div class="groups" aria-busy={isAwaited}>
          {scene && <Groups scene={scene} groups={groups} />}
        </div>
        <Keyboard {...{ scene, view, position, findings }} onChoose={choose} />
      </div>
      {scene && view.zoom ? (
        <Zoom scene={scene} place={placeOf(view.zoom)}>
          {status}
        </Zoom>
      ) : (
        status
      )}
    </div>
  );
}
