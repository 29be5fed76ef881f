import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { MediaItem } from "../src/model/record.ts";
import { clipClock } from "./clip-clock.ts";
import { useFrame } from "./media.tsx";
import { nonFiniteText } from "./sample.ts";

export function ClipControls(): JSX.Element {
  const [, setSeen] = useState("");
  useEffect(() => clipClock.onTick(() => setSeen(JSON.stringify([clipClock.isPlaying, clipClock.place]))), []);
  const { frame, frames } = clipClock.place;
  return (
    <span class="control-row">
      <button type="button" class="play" onClick={() => clipClock.toggle()}>
        {clipClock.isPlaying ? "Pause" : "Play"}
      </button>
      <input
        type="range"
        aria-label="Frame of the clips"
        max={frames - 1}
        value={frame}
        onInput={({ currentTarget }) => clipClock.showFrame(currentTarget.valueAsNumber)}
      />
    </span>
  );
}

/** The frame that a clip shows, counted from 0 as in the tensor, what is wrong in it, and a way to the next bad one. */
export function FrameLine({ item }: { item: MediaItem }): JSX.Element {
  const frame = useFrame(item);
  const { frames: badFrames = [] } = item.frameMarks ?? {};
  const here = badFrames.find((bad) => bad.frame === frame);
  const next = badFrames.find((bad) => bad.frame > Number(frame)) ?? badFrames[0];
  return (
    <>
      <div class="line frame">
        {frame !== undefined && `frame ${frame}`}
        {here && <span class="bad">: {nonFiniteText(here)}</span>}
      </div>
      <div class="line">
        {next && (
          <button type="button" class="link bad-frame" onClick={() => clipClock.showFrameOf(item, next.frame)}>
            {badFrames.length > 1 ? `Next of ${badFrames.length} bad frames` : `Go to bad frame ${next.frame}`}
          </button>
        )}
      </div>
    </>
  );
}
