// The steps to which each curve is zoomed, as the address holds them.
import type { Zoom } from "@diag/page/browser";
import type { Phase } from "../src/model/record.ts";
import { changeView, type View, type ZoomPart } from "./view-state.ts";

/** Each phase counts its own steps. */
export function zoomPart(phase: Phase, name: string): ZoomPart {
  return `curve:${phase}:${name}`;
}

/** Anything may have been typed there. */
export function rangeIn(text = ""): Zoom | undefined {
  const [min = 0, max = 0] = text.split("_").map(Number);
  return min >= 0 && min < max && max <= Number.MAX_SAFE_INTEGER ? { min, max } : undefined;
}

export function keepZoom(part: ZoomPart, range: Zoom | null): void {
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
