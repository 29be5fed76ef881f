import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Finding } from "../src/model/results.ts";
import type { RunIndex } from "../src/model/viewer-data.ts";
import { videoClock } from "./video-sync.ts";
import type { ChangeView, View } from "./view-state.ts";

export const TILE_SIZES = { small: 112, medium: 224, large: 448 } as const;
const MARK_PLACES = 400;

/** Where the view stands among a phase's steps. */
export interface Position {
  readonly phase: string;
  readonly steps: readonly number[];
  readonly index: number;
}

interface ControlsProps {
  readonly runs: readonly RunIndex[];
  readonly live: boolean;
  readonly position: Position;
  readonly findings: readonly Finding[];
  readonly hasClips: boolean;
  readonly view: View;
  readonly change: ChangeView;
}

export function Controls({ runs, live, position, findings, hasClips, view, change }: ControlsProps): JSX.Element {
  const { phase, steps, index } = position;
  const phases = Object.keys(runs[0]?.steps ?? {});
  const goTo = (step: number | string | undefined): void => change({ phase, step: String(step) });
  return (
    <div class="controls">
      <div class="control-row">
        <b>{runs[0]?.name}</b>
        {phases.length > 1 && (
          <select
            aria-label="Phase"
            value={phase}
            onChange={({ currentTarget }) => change({ phase: currentTarget.value, step: undefined })}
          >
            {phases.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        )}
        <label>
          Step{" "}
          <input
            type="number"
            key={steps[index]}
            defaultValue={steps[index]}
            step="any"
            onChange={({ currentTarget }) => goTo(currentTarget.value)}
          />
        </label>
        <span class="faint">
          {index + 1} of {steps.length}
        </span>
        {live && (
          <label>
            <input
              type="checkbox"
              checked={!view.step}
              onChange={() => (view.step ? change({ step: undefined }) : goTo(steps[index]))}
            />{" "}
            Follow
          </label>
        )}
        <input
          type="search"
          id="search"
          aria-label="Search keys and labels"
          placeholder="Search keys and labels"
          value={view.search ?? ""}
          onInput={({ currentTarget }) => change({ search: currentTarget.value })}
        />
        <select
          aria-label="Picture size"
          value={view.size ?? "medium"}
          onChange={({ currentTarget }) => change({ size: currentTarget.value })}
        >
          {Object.keys(TILE_SIZES).map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        <WipeControls runs={runs} position={position} view={view} change={change} />
        {hasClips && <ClipControls />}
      </div>
      <div class="slider">
        <input
          type="range"
          id="step-slider"
          aria-label="Step"
          aria-valuetext={`step ${steps[index]}`}
          min={0}
          max={steps.length - 1}
          value={index}
          onInput={({ currentTarget }) => goTo(steps[currentTarget.valueAsNumber])}
        />
        <div class="slider-marks">
          {markPlaces(steps, findings).map((percent) => (
            <i key={percent} style={{ left: `${percent}%` }} />
          ))}
        </div>
      </div>
    </div>
  );
}

function WipeControls({
  runs,
  position,
  view,
  change,
}: Pick<ControlsProps, "runs" | "position" | "view" | "change">): JSX.Element {
  const mode = view.against === undefined || view.against === "run" ? (view.against ?? "") : "step";
  const earlierStep = String(position.steps[Math.max(0, position.index - 1)]);
  return (
    <>
      <select
        aria-label="Wipe"
        value={mode}
        onChange={({ currentTarget: { value } }) => change({ against: value === "step" ? earlierStep : value })}
      >
        <option value="">No wipe</option>
        <option value="step">Wipe to step…</option>
        {runs[1] && <option value="run">Wipe to {runs[1].name}</option>}
      </select>
      {mode === "step" && (
        <input
          type="number"
          aria-label="The step right of the wipe"
          key={view.against}
          defaultValue={view.against}
          onChange={({ currentTarget }) => change({ against: currentTarget.value })}
        />
      )}
      {mode && (
        <input
          type="range"
          aria-label="Wipe position"
          value={view.wipe ?? "50"}
          onInput={({ currentTarget }) => change({ wipe: currentTarget.value })}
        />
      )}
    </>
  );
}

function ClipControls(): JSX.Element {
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), 200);
    return () => clearInterval(timer);
  }, []);
  return (
    <>
      <button type="button" onClick={() => videoClock.toggle()}>
        {videoClock.playing ? "Pause" : "Play"}
      </button>
      <input
        type="range"
        aria-label="Position in the clips"
        max={1}
        step={0.005}
        value={videoClock.position}
        onInput={({ currentTarget }) => videoClock.seek(currentTarget.valueAsNumber)}
      />
    </>
  );
}

/** Where along the slider the bad steps lie, in percent. */
function markPlaces(steps: readonly number[], findings: readonly Finding[]): number[] {
  const bad = new Set(findings.flatMap((finding) => finding.steps));
  const places = steps.flatMap((step, index) =>
    bad.has(step) ? Math.round((MARK_PLACES * index) / Math.max(1, steps.length - 1)) : [],
  );
  return [...new Set(places)].map((place) => (100 * place) / MARK_PLACES);
}
