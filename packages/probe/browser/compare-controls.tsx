import type { JSX } from "preact";
import { NumberField } from "./number-field.tsx";
import type { Position } from "./position.ts";
import { rankPair } from "./rank-pair.ts";
import { isMedia } from "./sample.ts";
import { isWiped, type Scene, savesAround } from "./scene.ts";
import { runName } from "./side.ts";
import { changeView, numberIn } from "./view-state.ts";
import { wipePercent } from "./wipe.tsx";

export interface CompareProps {
  readonly scene: Scene;
  readonly position: Position;
  /** Brings what is marked back into view. */
  readonly onJump: () => void;
}

export function CompareControls({ scene, position, onJump }: CompareProps): JSX.Element {
  const { view, page } = scene;
  const mode = !view.against || view.against === "run" || view.against === "rank" ? (view.against ?? "") : "step";
  const choose = (wanted: string): void => {
    const against = wanted === "step" ? earlierStep(scene, position) : wanted || undefined;
    changeView(
      { against, ...(wanted === "rank" && rankPair(scene, position)), layout: mode ? view.layout : "beside" },
      "jump",
    );
    if (wanted === "rank" && view.rank !== undefined) onJump();
  };
  const field = (label: string, part: "against" | "leftRank" | "rightRank", fallback: number): JSX.Element => (
    <NumberField
      label={label}
      value={numberIn(view[part], fallback)}
      onChange={(value) => changeView({ [part]: value }, "jump")}
    />
  );
  return (
    <>
      <select aria-label="Compare" value={mode} onChange={({ currentTarget }) => choose(currentTarget.value)}>
        <option value="">No comparison</option>
        <option value="step">Two steps</option>
        <option value="rank">Two ranks</option>
        {page.runs[1] && <option value="run">With {runName(page.runs, page.runs[1].name, 1)}</option>}
      </select>
      {mode === "step" && field("Right step", "against", position.step)}
      {mode === "rank" && field("Left rank", "leftRank", 0)}
      {mode === "rank" && field("Right rank", "rightRank", 1)}
      <LayoutControls scene={scene} />
    </>
  );
}

export function LayoutControls({ scene }: { scene: Scene }): JSX.Element | null {
  if (scene.sides.length < 2) return null;
  return (
    <>
      <select
        aria-label="Layout"
        value={isWiped(scene) ? "wipe" : "beside"}
        onChange={({ currentTarget }) => changeView({ layout: currentTarget.value }, "step")}
      >
        <option value="beside">Side by side</option>
        <option value="wipe">Wiped</option>
      </select>
      {isWiped(scene) && (
        <label class="control-row">
          Wipe{" "}
          <input
            type="range"
            value={wipePercent(scene.view)}
            onInput={({ currentTarget }) => changeView({ wipe: currentTarget.value }, "step")}
          />
        </label>
      )}
    </>
  );
}

/** The last step with other pictures than these, or else the step before. */
export function earlierStep(scene: Scene, { steps, index, step }: Position): number {
  const [side] = scene.sides;
  const save = [...(side?.saves.values() ?? [])].find(({ entries }) =>
    entries.some(({ items }) => items.some(isMedia)),
  );
  return (side && save && savesAround(scene, side, save.key).previous) ?? steps[index - 1] ?? step;
}
