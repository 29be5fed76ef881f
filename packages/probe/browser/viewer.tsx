import type { JSX } from "preact";
import type { MergedKey, MergedStep } from "../src/model/merged-step.ts";
import type { Phase } from "../src/model/record.ts";
import type { Finding } from "../src/model/results.ts";
import { dataName, type Overview, type RunIndex, type ViewerPage } from "../src/model/viewer-data.ts";
import { Controls, type Position, TILE_SIZES } from "./controls.tsx";
import { KeySection } from "./key-section.tsx";
import { Keyboard } from "./keyboard.tsx";
import { useData, useRuns } from "./load.ts";
import { hasLabel } from "./rank-grid.tsx";
import type { Scene } from "./scene.ts";
import { type ChangeView, useView, type View } from "./view-state.ts";
import { Zoom } from "./zoom.tsx";

const MAX_LISTED_FINDINGS = 6;

export function Viewer({ page }: { page: ViewerPage }): JSX.Element {
  const { live } = page;
  const { runs, isCutOff } = useRuns(page);
  const [view, change] = useView();
  const position = runs[0] && positionOf(runs[0], view);
  const stepData = (run: number, step: number | undefined): string | undefined =>
    position && step !== undefined && runs[run]?.steps[position.phase]?.includes(step)
      ? dataName.step(run, position.phase, step)
      : undefined;

  const shownStep = position?.steps[position.index];
  const main = useData<MergedStep>(stepData(0, shownStep), live, runs[0]?.revision);
  const againstRun = view.against === "run" ? 1 : 0;
  const againstStep = againstRun ? shownStep : position?.steps[nearestIndex(position.steps, Number(view.against))];
  const otherName = view.against && stepData(againstRun, againstStep);
  const other = useData<MergedStep>(otherName, live, runs[againstRun]?.revision);
  // The charts wait for the pictures.
  const whole = useData<Overview>(main.data || main.error ? dataName.overview(0) : undefined, live, runs[0]?.revision);
  if (!position) return <h1>Nothing has been recorded in {runs[0]?.name} yet.</h1>;

  const overview = whole.data?.phases[position.phase];
  const findings = overview?.findings ?? [];
  const scene: Scene | undefined = main.data && {
    ...{ live, overview, change },
    step: main.data,
    against: view.against ? { run: againstRun, step: other.name === otherName ? other.data : undefined } : undefined,
    wipePercent: Number(view.wipe ?? 50),
    tileSize: Object.entries(TILE_SIZES).find(([name]) => name === view.size)?.[1] ?? TILE_SIZES.medium,
  };
  const hasClips = main.data?.keys.some((key) => hasItems(key, "clip")) ?? false;
  const notes = [
    isCutOff && "The server does not answer, so this page no longer follows the run.",
    view.step && Number(view.step) !== shownStep && `Step ${view.step} was not saved. This is the nearest one.`,
    whole.data?.unread && `Charts and findings still lack ${whole.data.unread} steps, which are being read.`,
    main.data?.dropped && `The writers dropped ${main.data.dropped} values at or before this step.`,
    main.error,
    ...(main.data?.warnings.map(({ message }) => message) ?? []),
  ];
  return (
    <>
      <Controls {...{ runs, live, position, findings, hasClips, view, change }} />
      {findings.length > 0 && <Findings findings={findings} change={change} />}
      {notes.map((note) =>
        note ? (
          <p class="doubt" key={note}>
            {note}
          </p>
        ) : null,
      )}
      {view.against && (
        <p class="faint">
          Left of the line: step {shownStep}. Right of it:{" "}
          {againstRun ? `the same step of ${runs[1]?.name}` : `step ${againstStep}`}.
        </p>
      )}
      {scene && <Keys scene={scene} search={(view.search ?? "").trim().toLowerCase()} />}
      {scene && view.zoom && <Zoom scene={scene} id={view.zoom} />}
      <Keyboard {...{ position, findings, view, change }} />
    </>
  );
}

function Findings({ findings, change }: { findings: readonly Finding[]; change: ChangeView }): JSX.Element {
  return (
    <div class="findings answer bad">
      <b>The first bad step is {findings[0]?.firstStep}.</b>
      <ul>
        {findings.slice(0, MAX_LISTED_FINDINGS).map(({ phase, firstStep, message }) => (
          <li key={message}>
            <button type="button" onClick={() => change({ phase, step: String(firstStep) })}>
              Step {firstStep}
            </button>{" "}
            {message}
          </li>
        ))}
        {findings.length > MAX_LISTED_FINDINGS && (
          <li>and {findings.length - MAX_LISTED_FINDINGS} more, which diag probe check lists</li>
        )}
      </ul>
    </div>
  );
}

/** The keys that match the search by name, by a label or by their text. Those with pictures come first. */
function Keys({ scene, search }: { scene: Scene; search: string }): JSX.Element {
  const { keys } = scene.step;
  const withMedia = keys.filter((key) => hasItems(key, "picture") || hasItems(key, "clip"));
  const names = new Set([...withMedia, ...keys, ...(scene.overview?.keys ?? [])].map(({ key }) => key));
  const sections = [...names].flatMap((name) => {
    const entries = keys.find(({ key }) => key === name)?.entries ?? [];
    const texts = [
      name,
      ...entries.flatMap(({ caption = "", value = "" }) => [caption, search && JSON.stringify(value)]),
    ];
    if (texts.some((text) => text.toLowerCase().includes(search)))
      return <KeySection key={name} scene={scene} name={name} labelSearch="" />;
    const hasMatch = entries.some(({ items }) => items.some((item) => hasLabel(item, search)));
    return hasMatch ? <KeySection key={name} scene={scene} name={name} labelSearch={search} /> : [];
  });
  return sections.length > 0 ? (
    <div>{sections}</div>
  ) : (
    <p class="gap">{search ? "No key or label matches." : "This step holds nothing yet."}</p>
  );
}

function hasItems({ entries }: MergedKey, type: "picture" | "clip"): boolean {
  return entries.some(({ items }) => items.some((item) => item.type === type));
}

function positionOf({ steps: byPhase, start }: RunIndex, view: View): (Position & { phase: Phase }) | undefined {
  const phase =
    (["train", "eval", "test"] as const).find((name) => name === view.phase && byPhase[name]) ?? start?.phase;
  const steps = phase && byPhase[phase];
  if (!phase || !steps) return undefined;
  const wanted = view.step ? Number(view.step) : phase === start?.phase ? start.step : Infinity;
  return { phase, steps, index: nearestIndex(steps, wanted) };
}

function nearestIndex(steps: readonly number[], wanted: number): number {
  const next = steps.findIndex((step) => step >= wanted);
  if (next <= 0) return next === 0 ? 0 : steps.length - 1;
  return wanted - Number(steps[next - 1]) < Number(steps[next]) - wanted ? next - 1 : next;
}
