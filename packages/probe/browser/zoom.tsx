import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { SaveButtons, SideHeading } from "./card-parts.tsx";
import { ClipControls, FrameLine } from "./clip-controls.tsx";
import { LayoutControls } from "./compare-controls.tsx";
import { faultyFiles } from "./findings.ts";
import { PixelReadout } from "./pixel-readout.tsx";
import { sampleAt } from "./sample.ts";
import { isWiped, type Scene } from "./scene.ts";
import type { Side } from "./side.ts";
import { magnified, type Point, showSpot, spotOf } from "./spot.ts";
import { faultText } from "./tile.tsx";
import { changeView, type Place } from "./view-state.ts";
import { Wipe } from "./wipe.tsx";
import { ZoomPane } from "./zoom-pane.tsx";

// An arrow key moves by this share of what is in view.
const PAN_SHARE = 0.1;

/** One item, enlarged. It stays open, and on its spot, while the steps go by. */
export function Zoom({
  scene,
  place,
  children,
}: {
  scene: Scene;
  place: Place;
  children: ComponentChildren;
}): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [pointer, setPointer] = useState<Point>();
  useLayoutEffect(() => dialog.current?.showModal(), []);

  const spot = spotOf(scene.view);
  const samples = scene.sides.map((side) => sampleAt(scene, side, place));
  const panes = samples.map((sample, nth) => <ZoomPane key={nth} sample={sample} spot={spot} onPoint={setPointer} />);
  const magnify = (factor: number): void => showSpot(magnified(spot, factor));
  const pan = (right: number, down: number): void => {
    const by = PAN_SHARE / spot.magnification;
    showSpot({ ...spot, across: spot.across + right * by, down: spot.down + down * by });
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const action: (() => void) | undefined = {
      "+": () => magnify(2),
      "=": () => magnify(2),
      "-": () => magnify(0.5),
      "0": () => changeView({ spot: undefined }, "step"),
      ...(event.shiftKey && {
        ArrowLeft: () => pan(-1, 0),
        ArrowRight: () => pan(1, 0),
        ArrowUp: () => pan(0, -1),
        ArrowDown: () => pan(0, 1),
      }),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    setPointer(undefined);
    action();
  };
  const close = (): void => changeView({ zoom: undefined, spot: undefined }, "step");
  return (
    <dialog class="zoom" aria-label={place.key} ref={dialog} onClose={close} onKeyDown={onKeyDown}>
      <div class="control-row">
        <button type="button" onClick={() => dialog.current?.close()}>
          Close
        </button>
        <button type="button" aria-label="Zoom out" onClick={() => magnify(0.5)}>
          −
        </button>
        <button type="button" aria-label="Zoom in" onClick={() => magnify(2)}>
          +
        </button>
        <SaveButtons scene={scene} name={place.key} />
        <LayoutControls scene={scene} />
        {samples.some((sample) => sample?.item.type === "clip") && <ClipControls />}
        <span class="keys-help faint">
          Drag or <kbd>Shift</kbd> and arrows to move, wheel or <kbd>+</kbd> <kbd>-</kbd> <kbd>0</kbd> to zoom
        </span>
      </div>
      <div class="sides zoom-facts">
        {scene.sides.map((side, nth) => (
          <Facts key={nth} scene={scene} side={side} place={place} point={pointer ?? spot} />
        ))}
      </div>
      {children}
      <div class="zoom-area sides">
        {isWiped(scene) ? <Wipe scene={scene} left={panes[0]} right={panes[1]} /> : panes}
      </div>
    </dialog>
  );
}

function Facts({ scene, side, place, point }: { scene: Scene; side: Side; place: Place; point: Point }): JSX.Element {
  const [sample, save] = [sampleAt(scene, side, place), side.saves.get(place.key)];
  const kinds = (sample && save && faultyFiles(scene, side, save).get(sample.item.file)) ?? [];
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must reach it to scroll it
    <div class="side" tabIndex={0}>
      <SideHeading scene={scene} side={side} subject={place}>
        {place.key}, rank {side.rank ?? place.rank}, item {place.index}
      </SideHeading>
      {sample && <PixelReadout page={scene.page} sample={sample} point={point} />}{" "}
      {sample && <span class="bad">{faultText(sample.item, kinds)}</span>}
      {sample?.item.type === "clip" && <FrameLine item={sample.item} />}
      <p class="caption">{sample?.item.label}</p>
    </div>
  );
}
