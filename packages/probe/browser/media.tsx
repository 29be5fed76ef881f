import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { MediaItem, ValueRange } from "../src/model/record.ts";
import { mediaUrl } from "../src/model/viewer-data.ts";
import { clipClock } from "./clip-clock.ts";
import type { Sample } from "./sample.ts";

/** A picture or a clip, with its marks for NaN and Inf. Until its file has come, it says so in place of the last one. */
export function Media({ sample: { side, item, range, description } }: { sample: Sample }): JSX.Element {
  const src = mediaUrl(side.run, item.file);
  const [settled, setSettled] = useState<{ src: string; state: "shown" | "failed" }>();
  const state = settled?.src === src ? settled.state : "waiting";
  const onLoad = (): void => setSettled({ src, state: "shown" });
  const shared = {
    ...{ src, style: { filter: rangeFilter(item.range, range) } },
    onError: () => setSettled({ src, state: "failed" }),
  };
  return (
    <span class={`media ${state}`}>
      {item.type === "clip" ? (
        <Clip key={src} item={item} {...shared} onLoadedData={onLoad} aria-label={description} />
      ) : (
        <img loading="lazy" {...shared} onLoad={onLoad} alt={description} />
      )}
      {item.overlay && <Marks key={item.overlay} run={side.run} item={item} overlay={item.overlay} />}
      {state !== "shown" && <span class="media-state">{state === "failed" ? "Could not be loaded" : "Loading…"}</span>}
    </span>
  );
}

function Clip({ item, ...attributes }: { item: MediaItem } & JSX.IntrinsicElements["video"]): JSX.Element {
  const video = useRef<HTMLVideoElement>(null);
  useLayoutEffect(() => (video.current ? clipClock.add(video.current, item) : undefined), [item.file]);
  // H.264 pads an odd side by a pixel, which would shift the frame under its marks.
  const cropPadding = ({
    currentTarget: { style, videoWidth, videoHeight },
  }: {
    currentTarget: HTMLVideoElement;
  }): void => {
    if (videoWidth === item.width + 1) style.width = `${(100 * videoWidth) / item.width}%`;
    if (videoHeight === item.height + 1) style.height = `${(100 * videoHeight) / item.height}%`;
  };
  return <video ref={video} muted loop playsInline onLoadedMetadata={cropPadding} {...attributes} />;
}

/** A clip's are those of the frame that it shows, where they were saved by frame. */
function Marks({ run, item, overlay }: { run: number; item: MediaItem; overlay: string }): JSX.Element {
  const frame = useFrame(item);
  const { file, columns, frames } = item.frameMarks ?? { file: overlay, columns: 1, frames: undefined };
  const cell = frames?.findIndex((bad) => bad.frame === frame) ?? 0;
  const style = {
    width: `${100 * columns}%`,
    height: `${100 * Math.ceil((frames?.length ?? 1) / columns)}%`,
    left: `${-100 * (cell % columns)}%`,
    top: `${-100 * Math.floor(cell / columns)}%`,
  };
  return (
    <>
      <img
        class="overlay"
        src={mediaUrl(run, file)}
        alt="NaN in magenta, Inf in cyan"
        style={style}
        hidden={cell < 0}
      />
      {item.type === "clip" && !frames && <span class="marks-note">marks of all frames</span>}
    </>
  );
}

/** The frame that a clip shows, if that is known. */
export function useFrame(item: MediaItem): number | undefined {
  const [frame, setFrame] = useState<number>();
  useEffect(() => clipClock.onTick(() => setFrame(clipClock.frameOf(item))), [item.file]);
  return frame;
}

/** Shows pixels that were saved in one range as they would look in a wider one. */
function rangeFilter([low, high]: ValueRange, [shownLow, shownHigh]: ValueRange): string {
  const [slope, offset] = [(high - low) / (shownHigh - shownLow), (low - shownLow) / (shownHigh - shownLow)];
  if (slope >= 1) return "none";
  // contrast(c) gives c x + (1 - c) / 2, and brightness(k) multiplies by k.
  const brightness = slope + 2 * offset;
  return `contrast(${slope / brightness}) brightness(${brightness})`;
}
