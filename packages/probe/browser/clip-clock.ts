import { minBy } from "@diag/stats";
import type { MediaItem } from "../src/model/record.ts";

const TICK_MS = 40;
// Seeking for less would stutter.
const TOLERANCE_SECONDS = 0.15;

interface Clip {
  readonly video: HTMLVideoElement;
  readonly item: MediaItem;
}

/** Keeps all clips on the page on one clock, so that ranks, items and both sides of a comparison show the same moment. */
class ClipClock {
  isPlaying = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  readonly #clips = new Set<Clip>();
  readonly #listeners = new Set<() => void>();
  #seconds = 0;
  #tickedAtMs = performance.now();

  constructor() {
    setInterval(() => this.#tick(), TICK_MS);
  }

  /** Where the longest clip stands. */
  get place(): { frame: number; frames: number } {
    const longest = this.#longest();
    return longest ? { frame: frameAt(longest, this.#seconds), frames: framesOf(longest) } : { frame: 0, frames: 1 };
  }

  /** Both give a function that undoes it. */
  add(video: HTMLVideoElement, item: MediaItem): () => void {
    const clip = { video, item };
    this.#clips.add(clip);
    return () => this.#clips.delete(clip);
  }

  onTick(listener: () => void): () => void {
    this.#listeners.add(listener);
    listener();
    return () => this.#listeners.delete(listener);
  }

  frameOf({ file, frames }: MediaItem): number | undefined {
    const clip = this.#ready().findLast(({ item }) => item.file === file);
    return clip && frames > 0 ? frameAt(clip, clip.video.currentTime) : undefined;
  }

  toggle(): void {
    this.isPlaying = !this.isPlaying;
    this.#tick();
  }

  pauseAt(seconds: number): void {
    [this.isPlaying, this.#seconds] = [false, seconds];
    this.#tick();
  }

  /** The clip need not have loaded. */
  showFrameOf({ fps = 1 }: MediaItem, frame: number): void {
    this.pauseAt((frame + 0.5) / fps);
  }

  /** Of the longest clip. Past either end, it goes round. */
  showFrame(frame: number): void {
    const longest = this.#longest();
    if (longest) this.pauseAt(middleOf(longest, (frame + framesOf(longest)) % framesOf(longest)));
  }

  #tick(): void {
    const [nowMs, longest] = [performance.now(), this.#longest()];
    if (this.isPlaying && longest)
      this.#seconds = (this.#seconds + (nowMs - this.#tickedAtMs) / 1000) % longest.video.duration;
    this.#tickedAtMs = nowMs;
    for (const clip of this.#ready()) {
      if (this.isPlaying) keepPlaying(clip, this.#seconds);
      else holdStill(clip, this.#seconds);
    }
    for (const listener of this.#listeners) listener();
  }

  #ready(): Clip[] {
    return [...this.#clips].filter(({ video }) => video.duration > 0);
  }

  #longest(): Clip | undefined {
    return minBy(this.#ready(), ({ video }) => -video.duration);
  }
}

function keepPlaying({ video }: Clip, seconds: number): void {
  const apart = Math.abs(video.currentTime - (seconds % video.duration));
  // A looping clip is as near at its end as at its start.
  if (Math.min(apart, video.duration - apart) > TOLERANCE_SECONDS && !video.seeking)
    video.currentTime = seconds % video.duration;
  // Refused only when the clip leaves the page meanwhile.
  if (video.paused) video.play().catch(() => undefined);
}

/** In the middle of a frame, where no rounding can show its neighbour. */
function holdStill(clip: Clip, seconds: number): void {
  const [{ video }, middle] = [clip, middleOf(clip, frameAt(clip, seconds))];
  video.pause();
  if (Math.abs(video.currentTime - middle) > 0.001 && !video.seeking) video.currentTime = middle;
}

/** An import may not know how many frames a clip has. It is then stepped through in hundredths. */
function framesOf({ item }: Clip): number {
  return item.frames || 100;
}

function frameAt(clip: Clip, seconds: number): number {
  return Math.floor((seconds / clip.video.duration) * framesOf(clip)) % framesOf(clip);
}

function middleOf(clip: Clip, frame: number): number {
  return ((frame + 0.5) / framesOf(clip)) * clip.video.duration;
}

export const clipClock: ClipClock = new ClipClock();
