import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { Media } from "./media.tsx";
import type { Sample } from "./sample.ts";
import { magnified, type Point, type Spot, showSpot } from "./spot.ts";

const WHEEL_PIXELS_TO_DOUBLE = 200;

interface PaneProps {
  readonly sample: Sample | undefined;
  readonly spot: Spot;
  /** Where in the picture the pointer is, if it is. */
  readonly onPoint: (point: Point | undefined) => void;
}

/** A window on a picture, with the spot in its middle. */
export function ZoomPane({ sample, spot, onPoint }: PaneProps): JSX.Element {
  const picture = useRef<HTMLSpanElement>(null);
  const grip = useRef<{ x: number; y: number; spot: Spot }>(undefined);
  if (!sample) return <span class="pane gap">This item was not saved here.</span>;

  const pointAt = ({ clientX, clientY }: MouseEvent): Point | undefined => {
    const box = picture.current?.getBoundingClientRect();
    const point = box && { across: (clientX - box.left) / box.width, down: (clientY - box.top) / box.height };
    return point && Math.min(point.across, point.down) >= 0 && Math.max(point.across, point.down) < 1
      ? point
      : undefined;
  };
  const move = (event: PointerEvent): void => {
    const [from, box] = [grip.current, picture.current?.getBoundingClientRect()];
    if (!from || !box) onPoint(pointAt(event));
    else {
      const across = from.spot.across - (event.clientX - from.x) / box.width;
      showSpot({ ...spot, across, down: from.spot.down - (event.clientY - from.y) / box.height });
    }
  };
  const style = {
    "--aspect": Math.max(1, sample.item.width) / Math.max(1, sample.item.height),
    "--magnification": spot.magnification,
    translate: `${-100 * spot.across}% ${-100 * spot.down}%`,
  };
  return (
    <span
      class="pane"
      onPointerDown={(event) => {
        event.currentTarget.setPointerCapture(event.pointerId);
        grip.current = { x: event.clientX, y: event.clientY, spot };
      }}
      onLostPointerCapture={() => {
        grip.current = undefined;
      }}
      onPointerMove={move}
      onPointerLeave={() => onPoint(undefined)}
      onWheel={(event) => {
        event.preventDefault();
        showSpot(magnified(spot, 2 ** (-event.deltaY / WHEEL_PIXELS_TO_DOUBLE), pointAt(event)));
      }}
    >
      <span class="enlarged" ref={picture} style={style}>
        <Media sample={sample} />
      </span>
    </span>
  );
}
