import { changeView, numberIn, type View } from "./view-state.ts";

const MAX_MAGNIFICATION = 256;

/** A point of a picture, from 0 to 1. */
export interface Point {
  readonly across: number;
  readonly down: number;
}

/** The point in the middle of the zoom. At a magnification of 1, the whole picture fits. */
export interface Spot extends Point {
  readonly magnification: number;
}

export function spotOf(view: View): Spot {
  const [across, down, magnification] = (view.spot ?? "").split("_");
  return bounded({
    across: numberIn(across, 0.5),
    down: numberIn(down, 0.5),
    magnification: numberIn(magnification, 1),
  });
}

export function showSpot(wanted: Spot): void {
  const { across, down, magnification } = bounded(wanted);
  changeView({ spot: [across, down, magnification].map((one) => Number(one.toFixed(5))).join("_") }, "step");
}

/** `still` stays where it is on the screen. */
export function magnified(spot: Spot, factor: number, still: Point = spot): Spot {
  const { magnification } = bounded({ ...spot, magnification: spot.magnification * factor });
  const shrink = spot.magnification / magnification;
  return {
    across: still.across + (spot.across - still.across) * shrink,
    down: still.down + (spot.down - still.down) * shrink,
    magnification,
  };
}

function bounded({ across, down, magnification }: Spot): Spot {
  const within = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value));
  return {
    across: within(across, 0, 1),
    down: within(down, 0, 1),
    magnification: within(magnification, 1, MAX_MAGNIFICATION),
  };
}
