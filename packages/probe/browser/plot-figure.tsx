import { type Pick, PlotView, type Zoom } from "@diag/page/browser";
import type { Plot } from "@diag/page/plot";
import type { JSX, RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { keepZoom, rangeIn } from "./curve-zoom.ts";
import type { View, ZoomPart } from "./view-state.ts";

interface FigureProps {
  readonly plot: Plot | undefined;
  readonly view: View;
  /** The part of the view that holds its zoom. */
  readonly part: ZoomPart;
  readonly onPick: (point: Pick) => void;
}

/** A plot that keeps its place and its zoom while its data changes. Without a plot, it stays as it is. */
export function PlotFigure({ plot, view, part, onPick }: FigureProps): JSX.Element {
  const figure = useRef<HTMLElement>(null);
  const drawn = useRef<{ view: PlotView; onPick: (point: Pick) => void }>(undefined);
  const zoom = useRef({ part, range: rangeIn(view[part]) });
  useLayoutEffect(() => {
    zoom.current = { part, range: rangeIn(view[part]) };
    drawn.current?.view.zoomTo(zoom.current.range);
  }, [part, view[part]]);
  // A live run's next step must not end a drag.
  const [isHeld, setHeld] = useState(false);
  useEffect(() => {
    if (!plot || isHeld || !figure.current) return;
    const known = drawn.current?.view;
    drawn.current = { view: known ?? new PlotView(figure.current, plot), onPick };
    if (known) known.update(plot);
    else drawn.current.view.zoomTo(zoom.current.range);
  }, [plot, isHeld]);
  useEffect(() => {
    figure.current?.addEventListener("pick", (event) => drawn.current?.onPick((event as CustomEvent<Pick>).detail));
    figure.current?.addEventListener("zoom", (event) =>
      keepZoom(zoom.current.part, (event as CustomEvent<Zoom | null>).detail),
    );
    return () => drawn.current?.view.close();
  }, []);
  const hold = (): void => {
    setHeld(true);
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => setHeld(false), { once: true });
  };
  return <figure class="plot" ref={figure} onPointerDown={hold} />;
}

/** Whether an element is on the screen or about to be. */
export function useIsNear(element: RefObject<Element | null>): boolean {
  const [isNear, setNear] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((seen) => setNear(seen.at(-1)?.isIntersecting ?? false), {
      rootMargin: "1000px",
    });
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return isNear;
}
