import type { JSX } from "preact";
import { useMemo, useRef } from "preact/hooks";
import type { Finding } from "../src/model/results.ts";
import type { ViewerPage } from "../src/model/viewer-data.ts";
import { NumberField } from "./number-field.tsx";
import { goToStep, type Position } from "./position.ts";
import { changeView, NO_MARK, type View } from "./view-state.ts";

const MARK_PLACES = 400;

interface StepControlsProps {
  readonly page: ViewerPage;
  readonly view: View;
  readonly position: Position;
  readonly findings: readonly Finding[];
}

export function StepControls({ page, view, position, findings }: StepControlsProps): JSX.Element {
  const { phases, phase, step } = position;
  return (
    <div class="stepper control-row">
      <span class="phases">
        {phases.map((name) => (
          <button
            type="button"
            key={name}
            aria-pressed={name === phase}
            onClick={() => changeView({ phase: name, step: undefined, ...NO_MARK }, "jump")}
          >
            {name}
          </button>
        ))}
      </span>
      <NumberField label="Step" value={step} onChange={(wanted) => goToStep(phase, wanted, "jump")} />
      {page.live && (
        <label>
          <input
            type="checkbox"
            checked={!view.step}
            onChange={() => changeView({ phase, step: view.step ? undefined : step }, "jump")}
          />{" "}
          Follow
        </label>
      )}
      <Slider position={position} findings={findings} />
    </div>
  );
}

function Slider({ position, findings }: Pick<StepControlsProps, "position" | "findings">): JSX.Element {
  const { phase, steps, index, step } = position;
  const marks = useMemo(() => markPlaces(position, findings), [steps, findings]);
  // A drag is one jump, however many steps it passes.
  const isNewDrag = useRef(false);
  return (
    <div class="slider">
      <input
        type="range"
        id="step-slider"
        aria-label="Step"
        aria-valuetext={`step ${step}`}
        min={0}
        max={steps.length - 1}
        value={index}
        onPointerDown={() => {
          isNewDrag.current = true;
        }}
        onInput={({ currentTarget }) => {
          goToStep(phase, steps[currentTarget.valueAsNumber], isNewDrag.current ? "jump" : "step");
          isNewDrag.current = false;
        }}
      />
      <div class="slider-marks">
        {marks.map((percent) => (
          <i key={percent} style={{ left: `${percent}%` }} />
        ))}
      </div>
    </div>
  );
}

/** Where along the slider the bad steps lie, in percent. */
function markPlaces({ phase, steps }: Position, findings: readonly Finding[]): number[] {
  const bad = new Set(findings.flatMap((finding) => (finding.phase === phase ? finding.steps : [])));
  const places = steps.flatMap((step, index) =>
    bad.has(step) ? Math.round((MARK_PLACES * index) / Math.max(1, steps.length - 1)) : [],
  );
  return [...new Set(places)].map((place) => (100 * place) / MARK_PLACES);
}
