import type { JSX } from "preact";
import type { MergedKey, MergedStep } from "../src/model/merged-step.ts";
import type { Phase } from "../src/model/record.ts";
import { dataName, type Overview, type RunIndex, type ViewerPage } from "../src/model/viewer-data.ts";
import { Controls, type Position, TILE_SIZES } from "./controls.tsx";
import { KeySection } from "./key-section.tsx";
import { Keyboard } from "./keyboard.tsx";
import { useData, useRuns } from "./load.ts";
import { hasLabel } from "./rank-grid.tsx";
import type { Scene } from "./scene.ts";
import { Verdict } from "./verdict.tsx";
import { useView, type View } from "./view-state.ts";
import { Zoom } from "./zoom.tsx";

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
  const verdict = whole.data?.verdict;
  const scene: Scene | undefined = main.data && {
    ...{ live, overview, change },
    step: main.data,
    abandoned: verdict?.abandoned ?? [],
    against: view.against ? { run: againstRun, step: other.name === otherName ? other.data : undefined } : undefined,
    wipePercent: Number(view.wipe ?? 50),
    tileSize: Object.entries(TILE_SIZES).find(([name]) => name === view.size)?.[1] ?? TILE_SIZES.medium,
  };
  const hasClips = main.data?.keys.some((key) => hasItems(key, "clip")) ?? false;
  const notes = [
    isCutOff && "The server does not answer, so this page no longer follows the run.",
    view.step && Number(view.step) !== shownStep && `Step ${view.step} was not saved. This is the nearest one.`,
    whole.error && `The run could not be checked: ${whole.error}`,
    main.data?.dropped && `The writers dropped ${main.data.dropped} values at or before this step.`,
    main.error,
    ...(main.data?.warnings.map(({ message }) => message) ?? []),
  ];
  return (
    <>
      <Controls {...{ runs, live, position, hasClips, view, change }} findings={overview?.findings ?? []} />
      {verdict && <Verdict verdict={verdict} change={change} />}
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
      <Keyboard {...{ position, view, change }} findings={verdict?.findings ?? []} />
    </>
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
