// About a frame at the usual rates. Seeking for less would stutter.
const TOLERANCE_SECONDS = 0.08;

/** Keeps all clips on the page on one clock, so that ranks, items and both sides of a wipe show the same moment. */
class VideoClock {
  playing = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  #seconds = 0;
  #tickedAtMs = performance.now();

  constructor() {
    setInterval(() => this.#tick(), 200);
  }

  /** From 0 to 1, through the longest clip. */
  get position(): number {
    return this.#seconds / this.#longestSeconds();
  }

  toggle(): void {
    this.#tick();
    this.playing = !this.playing;
    this.#tick();
  }

  seek(position: number): void {
    this.playing = false;
    this.#seconds = Math.min(position, 0.999) * this.#longestSeconds();
    this.#tick();
  }

  #tick(): void {
    const nowMs = performance.now();
    if (this.playing) this.#seconds = (this.#seconds + (nowMs - this.#tickedAtMs) / 1000) % this.#longestSeconds();
    this.#tickedAtMs = nowMs;
    for (const video of this.#videos()) {
      if (!this.playing) video.pause();
      const apart = Math.abs(video.currentTime - (this.#seconds % video.duration));
      // A looping clip is as near at its end as at its start.
      const isOff = this.playing ? Math.min(apart, video.duration - apart) > TOLERANCE_SECONDS : apart > 0.001;
      if (isOff && !video.seeking) video.currentTime = this.#seconds % video.duration;
      // Refused only when the clip leaves the page meanwhile.
      if (this.playing && video.paused) video.play().catch(() => undefined);
    }
  }

  #videos(): HTMLVideoElement[] {
    return [...document.querySelectorAll("video")].filter(({ duration }) => duration > 0);
  }

  #longestSeconds(): number {
    return this.#videos().reduce((longest, { duration }) => Math.max(longest, duration), 0) || 1;
  }
}

export const videoClock: VideoClock = new VideoClock();
