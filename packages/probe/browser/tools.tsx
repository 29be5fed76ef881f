import type { JSX } from "preact";
import { ClipControls } from "./clip-controls.tsx";
import { CompareControls, type CompareProps } from "./compare-controls.tsx";
import { isMedia } from "./sample.ts";
import { TILE_SIZES } from "./tile.tsx";
import { changeView, NO_MARK } from "./view-state.ts";

/** The controls for what is shown of a step, and how. */
export function Tools({ scene, position, onJump }: CompareProps): JSX.Element {
  const { view, sides } = scene;
  const items = sides.flatMap(({ saves }) =>
    [...saves.values()].flatMap(({ entries }) => entries.flatMap((one) => one.items)),
  );
  return (
    <div class="tools control-row">
      <input
        type="search"
        id="search"
        aria-label="Search keys and labels"
        placeholder="Search keys and labels"
        value={view.search ?? ""}
        onInput={({ currentTarget }) => changeView({ search: currentTarget.value || undefined, ...NO_MARK }, "step")}
      />
      <select
        aria-label="Picture size"
        disabled={!items.some(isMedia)}
        value={view.size ?? ""}
        onChange={({ currentTarget }) => changeView({ size: currentTarget.value || undefined }, "step")}
      >
        <option value="">Auto size</option>
        {Object.keys(TILE_SIZES).map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <label>
        <input
          type="checkbox"
          checked={view.scale === "log"}
          onChange={({ currentTarget }) => changeView({ scale: currentTarget.checked ? "log" : undefined }, "step")}
        />{" "}
        Log scale
      </label>
      <CompareControls scene={scene} position={position} onJump={onJump} />
      {items.some(({ type }) => type === "clip") && <ClipControls />}
    </div>
  );
}
