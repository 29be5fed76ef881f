// The steps to which each curve is zoomed, as the address holds them.
import type { Phase } from "../src/model/record.ts";
import { changeView, type View } from "./view-state.ts";

export type ZoomPart = `curve:${string}`;

export interface StepRange {
  readonly min: number;
  readonly max: number;
}

/** Each phase counts its own steps. */
export function zoomPart(phase: Phase, name: string): ZoomPart {
  return `curve:${phase}:${name}`;
}

/** Anything may have been typed there. */
export function rangeIn(text = ""): StepRange | undefined {
  const [min = 0, max = 0] = text.split("_").map(Number);
  return min >= 0 && min < max && max <= Number.MAX_SAFE_INTEGER ? { min, max } : undefined;
}

export function keepZoom(part: ZoomPart, range: StepRange | null): void {
  changeView({ [part]: range ? `${range.min}_${range.max}` : undefined }, "step");
}

/** The change of view that lifts the zooms which hide a step. */
export function zoomsLifted(view: View, phase: Phase, step: number): View {
  const hiding = Object.entries(view).filter(([part, text]) => {
    const range = part.startsWith(zoomPart(phase, "")) && rangeIn(text);
    return range && (step < range.min || step > range.max);
  });
  return Object.fromEntries(hiding.map(([part]) => [part, undefined]));
}
