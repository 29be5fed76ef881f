// Pictures turn flat or alike by degrees. The rules that judge one step see only the end of that, so their findings
// are dated back to where it began.
import type { Series } from "../analyse/series/series.ts";
import { Slides } from "../analyse/series/slides.ts";
import { type Episode, Stretch } from "../model/episode.ts";
import { episodeOf, type Watcher } from "./rule.ts";

// Pure noise has about twice the contrast and variety of real pictures.
const DEEP_FACTOR = 4;
const DOUBTFUL_FACTOR = 5;
// Twice what makes a batch one picture, whatever its past.
const ALIKE_VARIETY = 0.2;
// What an untrained model's first pictures lose is their noise.
const UNTRAINED_SAVES = 2;
// It must have held its level for so long, and then been without it for as long.
const LASTING_SAVES = 3;

export class FadeWatcher implements Watcher<Series> {
  readonly #series: Series;
  readonly #kind: Episode["kind"];
  readonly #slides = new Slides(-1, DEEP_FACTOR);

  constructor(series: Series, kind: Episode["kind"]) {
    this.#series = series;
    this.#kind = kind;
  }

  see(series: Series): void {
    this.#slides.see(series, series.low);
  }

  episodes(): Episode[] {
    const series = this.#series;
    return this.#slides.all
      .filter(({ stretch }) => stretch.savesBefore >= UNTRAINED_SAVES)
      .map(({ stretch, from }) => {
        const isLasting =
          stretch.recoveredAt === undefined && Math.min(stretch.savesBefore, stretch.saves) >= LASTING_SAVES;
        const isAlike = series.column.source === "variety" && series.low < ALIKE_VARIETY;
        const standing = !isLasting || from < DOUBTFUL_FACTOR * series.low ? "sign" : isAlike ? "fault" : "doubt";
        const what = `loses most of its ${series.column.source}`;
        return { ...episodeOf(series, { kind: this.#kind, stretch, standing }, what), isLeadIn: true };
      });
  }
}

/** Joins each fault to the slide that led into it. A slight slide is nothing by itself. */
export function datedBack(episodes: readonly Episode[]): Episode[] {
  const slides = episodes.filter(({ isLeadIn }) => isLeadIn);
  return episodes.flatMap((episode) => {
    const { kind, key, standing, stretch, message } = episode;
    if (episode.isLeadIn) return standing === "sign" ? [] : episode;
    const slide = slides.find(
      (one) =>
        one.kind === kind &&
        one.key === key &&
        one.stretch.firstStep < stretch.firstStep &&
        stretch.firstStep <= one.stretch.lastStep,
    );
    if (!slide || standing === "normal") return episode;
    const whole = new Stretch({ ...slide.stretch, step: slide.stretch.firstStep }, slide.stretch.ranks);
    for (const step of [...slide.stretch.steps.filter((one) => one < stretch.firstStep), ...stretch.steps])
      whole.add(step);
    whole.lastStep = stretch.lastStep;
    whole.recoveredAt = stretch.recoveredAt;
    return {
      ...episode,
      stretch: whole,
      message: `${slide.message}, and by step ${stretch.firstStep} ${message.replace(/^".*" /, "")}`,
    };
  });
}
