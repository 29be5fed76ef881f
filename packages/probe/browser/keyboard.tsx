import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Finding } from "../src/model/results.ts";
import type { Position } from "./controls.tsx";
import { videoClock } from "./video-sync.ts";
import type { ChangeView, View } from "./view-state.ts";

const WIPE_STEP_PERCENT = 10;

/** Listens for the viewer's keys, and says what they are. */
export function Keyboard({
  position,
  findings,
  view,
  change,
}: {
  position: Position;
  findings: readonly Finding[];
  view: View;
  change: ChangeView;
}): JSX.Element {
  useLayoutEffect(() => {
    const { phase, steps, index } = position;
    const goTo = (step: number | undefined): void =>
      step === undefined ? undefined : change({ phase, step: String(step) });
    const moveWipe = (by: number): void =>
      change({ wipe: String(Math.max(0, Math.min(100, Number(view.wipe ?? 50) + by))) });
    const goToNextFinding = (): void => {
      const step = Number(steps[index]);
      const places = [...new Map(findings.map((one) => [`${one.phase} ${one.firstStep}`, one])).values()];
      const here = places.findIndex((one) => one.phase === phase && one.firstStep === step);
      const next = (here < 0 ? places.find(({ firstStep }) => firstStep >= step) : places[here + 1]) ?? places[0];
      if (next) change({ phase: next.phase, step: String(next.firstStep) });
    };
    const actions: Record<string, () => void> = {
      ArrowLeft: () => goTo(steps[index - 1]),
      ArrowRight: () => goTo(steps[index + 1]),
      Home: () => goTo(steps[0]),
      End: () => goTo(steps.at(-1)),
      n: goToNextFinding,
      w: () => change({ against: view.against ? undefined : String(steps[Math.max(0, index - 1)]) }),
      "[": () => moveWipe(-WIPE_STEP_PERCENT),
      "]": () => moveWipe(WIPE_STEP_PERCENT),
      p: () => videoClock.toggle(),
      "/": () => document.getElementById("search")?.focus(),
    };
    const onKeyDown = (event: KeyboardEvent): void => {
      // A field that takes text or arrows keeps them.
      const takesKey = event.key.length > 1 ? "input, select" : "input:not([type=range], [type=checkbox]), select";
      const isTaken = event.target instanceof Element && event.target.matches(takesKey);
      if (isTaken || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key)) return;
      event.preventDefault();
      actions[event.key]?.();
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  });
  return (
    <p class="keys-help faint">
      <kbd>←</kbd> <kbd>→</kbd> <kbd>Home</kbd> <kbd>End</kbd> steps · <kbd>n</kbd> next finding · <kbd>w</kbd> wipe,{" "}
      <kbd>[</kbd> <kbd>]</kbd> move it · <kbd>p</kbd> play or pause · <kbd>/</kbd> search · click to zoom, then{" "}
      <kbd>+</kbd> <kbd>-</kbd> · NaN is magenta, Inf cyan · the address is a link to this view
    </p>
  );
}
