import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { MediaItem } from "../src/model/record.ts";
import { dataName, type RawPicture } from "../src/model/viewer-data.ts";
import { Layers, type LayersProps } from "./layers.tsx";
import { useData } from "./load.ts";
import { layersOf, type Scene, shortNumber } from "./scene.ts";
import { itemId } from "./view-state.ts";

const MAX_MAGNIFICATION = 64;

/** One item, enlarged. It stays open while the steps go by. */
export function Zoom({ scene, id }: { scene: Scene; id: string }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [magnification, setMagnification] = useState(1);
  const [pointer, setPointer] = useState<Pointer>();
  useEffect(() => dialog.current?.showModal(), []);

  const found = findItem(scene, id);
  const magnify = (factor: number): void =>
    setMagnification((old) => Math.min(MAX_MAGNIFICATION, Math.max(1, old * factor)));
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    if (key === "+" || key === "=" || key === "-") magnify(key === "-" ? 0.5 : 2);
  };
  const track = (event: PointerEvent): void => {
    const box = dialog.current?.querySelector(".layers")?.getBoundingClientRect();
    const at = box && { across: (event.clientX - box.left) / box.width, down: (event.clientY - box.top) / box.height };
    setPointer(at && Math.min(at.across, at.down) >= 0 && Math.max(at.across, at.down) < 1 ? at : undefined);
  };
  return (
    <dialog class="zoom" ref={dialog} onClose={() => scene.change({ zoom: undefined })} onKeyDown={onKeyDown}>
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
        <span>
          Step {scene.step.step}: {found?.description ?? "this item was not saved"}
        </span>
        {found && pointer && <Readout live={scene.live} layers={found} pointer={pointer} />}
      </div>
      <div class="zoom-area" onPointerMove={track}>
        {found && <Layers {...found} scale={magnification * fittingScale(found.main.item)} />}
      </div>
    </dialog>
  );
}

/** Where the pointer is in the picture, from 0 to 1. */
interface Pointer {
  readonly across: number;
  readonly down: number;
}

function Readout({
  live,
  layers,
  pointer,
}: {
  live: boolean;
  layers: Omit<LayersProps, "scale">;
  pointer: Pointer;
}): JSX.Element {
  const { run, item } = (100 * pointer.across > layers.wipePercent && layers.other) || layers.main;
  const [x, y] = [Math.floor(pointer.across * item.width), Math.floor(pointer.down * item.height)];
  const name = item.raw && item.type === "picture" ? dataName.raw(run, item.file) : undefined;
  return (
    <output>
      x {x}, y {y}:{" "}
      {name ? <RawValue key={name} name={name} live={live} pixel={y * item.width + x} /> : "no raw values were kept"}
    </output>
  );
}

function RawValue({ name, live, pixel }: { name: string; live: boolean; pixel: number }): JSX.Element {
  const { data, error } = useData<RawPicture>(name, live);
  const values = useMemo(
    () => data && new Float32Array(Uint8Array.from(atob(data.base64), (byte) => byte.charCodeAt(0)).buffer),
    [data],
  );
  if (!data || !values) return <>{error ?? "…"}</>;
  return <>{Array.from(values.subarray(pixel * data.channels, (pixel + 1) * data.channels), shortNumber).join(", ")}</>;
}

function findItem(scene: Scene, id: string): Omit<LayersProps, "scale"> | undefined {
  for (const entry of scene.step.keys.flatMap(({ entries }) => entries.filter(({ superseded }) => !superseded))) {
    const index = entry.items.findIndex((_, nth) => itemId(entry.key, entry.rank, nth) === id);
    const item = entry.items[index];
    if (item && item.type !== "array") return layersOf(scene, entry, item, index);
  }
  return undefined;
}

function fittingScale({ width, height }: MediaItem): number {
  return Math.min((0.92 * innerWidth) / width, (0.82 * innerHeight) / height);
}
