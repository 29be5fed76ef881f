import type { Course } from "../analyse/series/course.ts";
import type { Series } from "../analyse/series/series.ts";
import type { StepDigest, Tally } from "../analyse/steps/digest.ts";
import type { Episode, Stretch } from "../model/episode.ts";
import { type Fault, onRanks } from "../model/fault.ts";
import type { RankEntry } from "../model/merged-step.ts";
import type { Appearance } from "../model/record.ts";
import type { FindingKind } from "../model/results.ts";
import type { Save } from "../model/save.ts";

/** The pictures that stand in one place of one key at one step. */
export interface Slot {
  readonly key: string;
  readonly name: string;
  readonly isOfClasses: boolean;
  readonly byRank: ReadonlyMap<number, readonly Appearance[]>;
}

/** What a run holds, and so which rules could have found something in it. */
export interface Coverage {
  readonly tally: Tally;
  readonly compared: StepDigest["compared"];
  readonly series: readonly Series[];
  readonly hasSharedKey: boolean;
}

/** Who saved at one step. */
export interface Attendance {
  readonly step: number;
  readonly saves: readonly Save[];
  /** Ascending, and with those whose record is unreadable. */
  readonly ranks: readonly number[];
  readonly worldSize: number;
  /** When, by this machine's clock, the step's last save arrived. */
  readonly arrivedAtMs: number;
}

/** Is shown each step in turn, and can say at any time what it has seen. Its memory must not grow with a sound run. */
export interface Watcher<Seen> {
  see(seen: Seen): void;
  episodes(course: Course): Episode[];
}

/** Saves in a row at which a rule found the same in a key. */
export interface Spell {
  readonly stretch: Stretch;
  readonly fault: Fault;
  /** The key had never been sound, on any rank. */
  readonly isFromStart: boolean;
}

/** One kind of finding. It looks at whichever scopes it needs. A fault without ranks is none. */
export interface Rule {
  readonly kind: FindingKind;
  /** Whether the run holds anything that could have shown it. An all-clear names only such rules. */
  isTestable(coverage: Coverage): boolean;
  /** One key at one step. A save that was repeated is shown too, by itself. */
  inKey?(key: string, entries: readonly RankEntry[]): Fault[];
  inSlot?(slot: Slot): Fault[];
  /** Says when what those two found is no fault. */
  excuse?(spell: Spell): Excuse | undefined;
  /** One number over the steps. */
  watch?(series: Series, siblings: number): Watcher<Series> | undefined;
  /** The steps that its watchers are shown: by default the finite ones. "non-finite" includes the first finite one after. */
  readonly watches?: "finite" | "several-ranks" | "non-finite";
  watchRanks?(): Watcher<Attendance>;
}

export interface Excuse {
  readonly standing: Episode["standing"];
  /** Completes the message. */
  readonly why?: string;
}

/** An episode of one number. `what` stands between its name and the ranks. */
export function episodeOf(
  { column, mostRanks }: Series,
  facts: Pick<Episode, "kind" | "stretch" | "strength"> & Excuse,
  what: string,
): Episode {
  const ranks = mostRanks > 1 ? ` on ${onRanks(facts.stretch.ranks)}` : "";
  const name = column.source === "number" ? column.name : column.name.replace(/ \((content|contrast|variety)\)$/, "");
  const message = `"${name}" ${what}${ranks}${facts.why ? `, ${facts.why}` : ""}`;
  return { ...facts, key: column.key, layer: column.layer, message };
}

export function brief(value: number): string {
  const rounded = Number(value.toPrecision(3));
  return Math.abs(rounded) >= 1e6 ? rounded.toExponential() : String(rounded);
}

/** A fault of the ranks whose pictures pass `test`. `what` completes the sentence up to the ranks. */
export function slotFault(
  slot: Slot,
  kind: Fault["kind"],
  what: string,
  test: (own: readonly Appearance[]) => boolean,
): Fault {
  const ranks = [...slot.byRank].filter(([, own]) => test(own)).map(([rank]) => rank);
  return {
    kind,
    key: slot.key,
    ranks,
    isOfClasses: slot.isOfClasses,
    message: `"${slot.name}" ${what} ${onRanks(ranks)}`,
  };
}
