import { at, distinctAscending } from "@diag/stats";
import type { Charts } from "./analyse/steps/charts.ts";
import { digestStep, type Sighting, type StepDigest } from "./analyse/steps/digest.ts";
import { MAX_WORLD_SIZE, mergeStep } from "./analyse/steps/merge-step.ts";
import { readingOf } from "./analyse/steps/readings.ts";
import { type LogRow, readNumbers } from "./formats/log/log-file.ts";
import type { NumberLogs } from "./formats/log/number-logs.ts";
import type { LayoutBook } from "./model/layout-book.ts";
import type { Omissions } from "./model/omissions.ts";
import type { Phase } from "./model/record.ts";
import type { Reading } from "./model/save.ts";
import type { StepRecords } from "./model/step-records.ts";
import { type Moment, PhaseJudge } from "./rules/judge-phase.ts";
import { faultsOf } from "./rules/judge-step.ts";

/** A step's records, as they were last read. */
export interface KnownStep {
  readonly digest: StepDigest;
  /** Differs whenever the step has been read anew. */
  readonly serial: number;
  readonly arrivedAtMs: number;
}

/** Where the saves of one step of one attempt lie. */
export interface Stop {
  readonly step: number;
  readonly saves: (Reading | LogRow)[];
  readonly known: KnownStep | undefined;
}

/** A step's digest, with all that can be seen to be wrong from that step alone. */
export function judgeRecords(
  place: { phase: Phase; step: number },
  found: StepRecords,
  book: LayoutBook,
  sighting?: Sighting,
): StepDigest {
  const records = found.records.map((stored) => {
    const entries = stored.record.entries.filter(({ key }) => book.admits(key));
    return { ...stored, record: { ...stored.record, entries } };
  });
  const merged = mergeStep({ ...place, folders: [] }, { ...found, records });
  const readings = records.map(({ record }) => readingOf(place, record, book));
  return digestStep(merged, merged.keys.flatMap(faultsOf), readings, sighting);
}

/** Takes a judge through one phase of one attempt, and can go on from where it stopped. */
export class Track {
  readonly judge: PhaseJudge;
  readonly charts: Charts | undefined;
  /** Of the entries in logs that are more than numbers. */
  readonly omissions: Omissions[] = [];
  readonly #logs: NumberLogs;
  readonly #book: LayoutBook;
  /** Room for the numbers of a step's rows, so that a long run leaves no garbage. */
  readonly #scratch: Float64Array[] = [];
  #mark = 0;

  constructor(phase: Phase, logs: NumberLogs, book: LayoutBook, charts: Charts | undefined) {
    this.judge = new PhaseJudge(phase);
    this.charts = charts;
    this.#logs = logs;
    this.#book = book;
  }

  /** Whether the steps that it has been through are still the first of these, as they were. */
  leadsTo(stops: readonly Stop[]): boolean {
    return stops.length >= this.judge.steps && stops.slice(0, this.judge.steps).reduce(markWith, 0) === this.#mark;
  }

  async visit(stop: Stop): Promise<void> {
    const moment = await this.#momentAt(stop);
    this.judge.see(moment, this.charts?.seeSeries);
    this.charts?.seeStep(stop.step, stop.saves, moment.digests);
    this.#mark = markWith(this.#mark, stop);
  }

  async #momentAt({ step, saves, known }: Stop): Promise<Moment> {
    const rows = saves.filter((save) => "form" in save);
    const recorded = saves.filter((save) => "values" in save);
    const own = known && ownPart(known.digest, recorded);
    const readings = [...recorded];
    let loggedNumbers = 0;
    for (const [nth, row] of rows.entries()) {
      const { phase, rank, writtenAtMs, layout } = row;
      const values = this.#scratchFor(nth, layout.columns.length);
      readNumbers(row, await this.#logs.bytesOf(row), values);
      readings.push({ phase, step, rank, writtenAtMs, layout, values });
      loggedNumbers += row.layout.numbers;
    }
    const withOthers = rows.filter(({ form }) => form.others.length > 0);
    const others = withOthers.length > 0 ? await this.#digestOthers(step, withOthers) : undefined;
    const digests = [own, others].filter((digest) => digest !== undefined);
    const worldSizes = [...digests, ...rows.map(({ form }) => form)].map(({ worldSize = 0 }) => worldSize);
    return {
      step,
      saves,
      digests,
      loggedNumbers,
      readings: [...readings, ...(others?.readings ?? [])].sort(
        (a, b) => a.rank - b.rank || a.writtenAtMs - b.writtenAtMs,
      ),
      faults: digests.flatMap(({ faults }) => faults),
      ranks: distinctAscending([...saves.map(({ rank }) => rank), ...(known ? unreadableRanks(known.digest) : [])]),
      worldSize: Math.min(
        MAX_WORLD_SIZE,
        worldSizes.reduce((a, b) => Math.max(a, b), 0),
      ),
      arrivedAtMs: rows.reduce((latest, row) => Math.max(latest, row.arrivedAtMs), known?.arrivedAtMs ?? -Infinity),
    };
  }

  #scratchFor(nth: number, length: number): Float64Array {
    if ((this.#scratch[nth]?.length ?? -1) < length) this.#scratch[nth] = new Float64Array(length);
    return at(this.#scratch, nth);
  }

  async #digestOthers(step: number, rows: readonly LogRow[]): Promise<StepDigest> {
    const digest = judgeRecords({ phase: this.judge.phase, step }, await this.#logs.recordsOf(rows, false), this.#book);
    if (digest.warnings.length > 0) this.omissions.push({ ...digest, dropped: 0 });
    return digest;
  }
}

function markWith(mark: number, { step, saves, known }: Stop): number {
  return (Math.imul(mark, 31) + step + 7919 * saves.length + 104_729 * (known?.serial ?? 0)) | 0;
}

function unreadableRanks({ listedRanks, ranks }: StepDigest): number[] {
  return listedRanks.length > ranks.length ? listedRanks.filter((rank) => !ranks.includes(rank)) : [];
}

/** A step's records may be of several attempts. */
function ownPart(digest: StepDigest, own: readonly Reading[]): StepDigest | undefined {
  if (own.length === digest.readings.length) return digest;
  if (own.length === 0) return undefined;
  const faults = digest.faults.filter(({ ranks, savedAtMs }) =>
    own.some(({ rank, writtenAtMs }) => rank === ranks[0] && writtenAtMs === savedAtMs),
  );
  const share = (total: number): number => Math.round((total * own.length) / digest.readings.length);
  const { numbers, arrays, pictures } = digest.tally;
  return { ...digest, faults, tally: { numbers: share(numbers), arrays: share(arrays), pictures: share(pictures) } };
}
