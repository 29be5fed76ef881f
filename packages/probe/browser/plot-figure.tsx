import { type Pick, PlotView } from "@diag/page/browser";
import type { Plot } from "@diag/page/plot";
import type { JSX, RefObject } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

/** A plot that keeps its place and its zoom while its data changes. Without a plot, it stays as it is. */
export function PlotFigure({ plot, onPick }: { plot: Plot | undefined; onPick: (point: Pick) => void }): JSX.Element {
  const figure = useRef<HTMLElement>(null);
  const drawn = useRef<{ view: PlotView; onPick: (point: Pick) => void }>(undefined);
  // A live run's next step must not end a drag.
  const [isHeld, setHeld] = useState(false);
  useEffect(() => {
    if (!plot || isHeld || !figure.current) return;
    drawn.current?.view.update(plot);
    drawn.current = { view: drawn.current?.view ?? new PlotView(figure.current, plot), onPick };
  }, [plot, isHeld]);
  useEffect(() => {
    figure.current?.addEventListener("pick", (event) => drawn.current?.onPick((event as CustomEvent<Pick>).detail));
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
