import { useEffect, useState } from "preact/hooks";

/** All that a link to the view holds. Without `step`, the view stays on the newest pictures. */
export interface View {
  readonly phase?: string | undefined;
  readonly step?: string | undefined;
  readonly search?: string | undefined;
  /** What the wipe compares with: a step, or "run" for the same step of the second run. */
  readonly against?: string | undefined;
  /** Where the wipe stands, in percent. */
  readonly wipe?: string | undefined;
  /** The enlarged item, from {@link itemId}. */
  readonly zoom?: string | undefined;
  readonly size?: string | undefined;
}

export type ChangeView = (change: View) => void;

/** Names an item by its place, so that the same one is found at another step or in another run. */
export function itemId(key: string, rank: number, index: number): string {
  return `${rank}.${index}.${key}`;
}

function viewInAddress(): View {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** The view, kept in the address so that every view has a link. */
export function useView(): [View, ChangeView] {
  const [view, setView] = useState(viewInAddress);
  useEffect(() => {
    const follow = (): void => setView(viewInAddress());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  const change: ChangeView = (changed) => {
    const set = Object.entries({ ...viewInAddress(), ...changed }).filter((pair): pair is [string, string] =>
      Boolean(pair[1]),
    );
    history.replaceState(null, "", `#${new URLSearchParams(set)}`);
    setView(viewInAddress());
  };
  return [view, change];
}
