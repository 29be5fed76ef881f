import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { dataName, type Outline, type ViewerPage } from "../src/model/viewer-data.ts";
import { loadData, useLoaded } from "./load.ts";
import { type Position, positionOf, stepsOf } from "./position.ts";
import type { Scene } from "./scene.ts";
import { loadSide, stepsToLoad, type Viewpoint, viewpointsOf } from "./side.ts";
import type { View } from "./view-state.ts";

export interface Progress {
  /** Absent while the run is empty. */
  readonly position: Position | undefined;
  readonly scene: Scene | undefined;
  readonly outlines: readonly Outline[];
  /** The scene is not yet of the step and the comparison that the view asks for. */
  readonly isLoading: boolean;
  /** Nothing more is to come that would move the page's parts. */
  readonly isComplete: boolean;
  readonly errors: readonly string[];
}

/** Loads what the view asks for. */
export function useScene(page: ViewerPage, view: View): Progress {
  const [run] = page.runs;
  // A long run's outline would hold up its first pictures.
  const [hasFirstStep, setHasFirstStep] = useState(false);
  const whole = useLoaded(page, hasFirstStep ? "outlines" : undefined, () =>
    Promise.all(page.runs.map((_, nth) => loadData<Outline>(page, nth, dataName.outline(nth)))),
  );
  const outlines = whole.data ?? [];

  // The page stays in the phase in which it opened, wherever pictures turn up later.
  const firstPhase = useRef(run?.start?.phase);
  firstPhase.current ??= run?.start?.phase;
  const comparesRuns = view.against === "run";
  const steps = useMemo(() => stepsOf(page.runs, comparesRuns), [page, comparesRuns]);
  const position = positionOf(steps, outlines[0], view, firstPhase.current);
  const wanted = position ? viewpointsOf(page, position, view) : [];
  const plan = wanted.map((one) => [one, stepsToLoad(page, outlines[one.run], one)] as const);
  const shown = useLoaded(page, position && JSON.stringify(plan), () =>
    Promise.all(plan.map(([viewpoint, saved]) => loadSide(page, viewpoint, saved))),
  );
  useEffect(() => setHasFirstStep((old) => old || Boolean(shown.data ?? shown.error)), [shown.data, shown.error]);

  return {
    ...{ position, outlines },
    scene: shown.data && { page, view, outlines, sides: shown.data },
    isLoading: !shown.isCurrent && idOf(shown.data ?? []) !== idOf(wanted),
    isComplete: shown.isCurrent && outlines.length > 0,
    errors: [
      ...(whole.error ? [`The run could not be checked: ${whole.error}`] : []),
      ...(shown.error ? [`The step could not be loaded: ${shown.error}`] : []),
    ],
  };
}

function idOf(viewpoints: readonly Viewpoint[]): string {
  return viewpoints.map(({ run, phase, step, rank }) => [run, phase, step, rank]).join();
}
