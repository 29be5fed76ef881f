import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Finding } from "../src/model/results.ts";
import { clipClock } from "./clip-clock.ts";
import { earlierStep } from "./compare-controls.tsx";
import { isChosen, spellsOf } from "./findings.ts";
import { goToStep, type Position } from "./position.ts";
import type { Scene } from "./scene.ts";
import { changeView, type View } from "./view-state.ts";
import { wipePercent } from "./wipe.tsx";

const WIPE_STEP_PERCENT = 10;

interface KeyboardProps {
  readonly scene: Scene | undefined;
  readonly view: View;
  readonly position: Position;
  readonly findings: readonly Finding[];
  readonly onChoose: (finding: Finding) => void;
}

/** Listens for the viewer's keys, and says what they are. */
export function Keyboard(props: KeyboardProps): JSX.Element {
  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      // A field that takes text or arrows keeps them.
      const takesKey =
        event.key.length > 1 ? "input, select, audio" : "input:not([type=range], [type=checkbox]), select";
      const isTaken = event.defaultPrevented || (event.target instanceof Element && event.target.matches(takesKey));
      const action = actionsOf(props)[event.key];
      if (!action || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  });
  return (
    <p class="keys-help faint">
      <kbd>←</kbd> <kbd>→</kbd> <kbd>Home</kbd> <kbd>End</kbd> steps · <kbd>n</kbd> next finding · <kbd>w</kbd> wipe,{" "}
      <kbd>[</kbd> <kbd>]</kbd> move it · <kbd>p</kbd> play or pause, <kbd>,</kbd> <kbd>.</kbd> frames · <kbd>/</kbd>{" "}
      search · click a picture to zoom · NaN is magenta, Inf cyan · the address is a link to this view, and Back undoes
      a jump
    </p>
  );
}

function actionsOf({ scene, view, position, findings, onChoose }: KeyboardProps): Record<string, () => void> {
  const { phase, steps, index, step } = position;
  const moveWipe = (by: number): void =>
    changeView({ wipe: Math.max(0, Math.min(100, wipePercent(view) + by)) }, "step");
  const goToNextFinding = (): void => {
    const spells = findings.flatMap(spellsOf).sort((a, b) => a.firstStep - b.firstStep);
    const here = spells.findIndex((one) => isChosen(one, view) && one.firstStep === step);
    const next = (here < 0 ? spells.find(({ firstStep }) => firstStep >= step) : spells[here + 1]) ?? spells[0];
    if (next) onChoose(next);
  };
  return {
    ArrowLeft: () => goToStep(phase, steps[index - 1], "step"),
    ArrowRight: () => goToStep(phase, steps[index + 1], "step"),
    Home: () => goToStep(phase, steps[0], "jump"),
    End: () => goToStep(phase, steps.at(-1), "jump"),
    n: goToNextFinding,
    w: () =>
      changeView(
        { against: view.against ? undefined : scene && earlierStep(scene, position), layout: undefined },
        "jump",
      ),
    "[": () => moveWipe(-WIPE_STEP_PERCENT),
    "]": () => moveWipe(WIPE_STEP_PERCENT),
    p: () => clipClock.toggle(),
    ",": () => clipClock.showFrame(clipClock.place.frame - 1),
    ".": () => clipClock.showFrame(clipClock.place.frame + 1),
    "/": () => document.getElementById("search")?.focus(),
  };
}
