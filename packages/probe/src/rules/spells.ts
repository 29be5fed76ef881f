import { getOrSet } from "@diag/stats";
import { Streaks } from "../analyse/series/streaks.ts";
import type { Episode } from "../model/episode.ts";
import type { Fault } from "../model/fault.ts";
import type { Layout } from "../model/save.ts";
import type { Attendance, Spell } from "./rule.ts";
import { RULES } from "./table.ts";

interface KeyHistory {
  readonly byKind: Map<Fault["kind"], Streaks<Omit<Spell, "stretch">>>;
  wasSound: boolean;
}

/** Joins the faults of single steps into spells, each of which ends when its key is saved without the fault. */
export class Spells {
  readonly #keys = new Map<string, KeyHistory>();
  readonly #layouts = new Map<Layout, { saves: number; lastStep: number }>();

  see({ step, saves }: Attendance, faults: readonly Fault[]): void {
    for (const { key } of faults) {
      if (key !== null)
        getOrSet(this.#keys, key, () => ({ byKind: new Map(), wasSound: this.#past(key, step).savesBefore > 0 }));
    }
    for (const [key, history] of this.#keys) {
      const ranks = new Set(saves.filter(({ layout }) => layout.keys.has(key)).map(({ rank }) => rank));
      if (ranks.size > 0)
        this.#seeKey(
          key,
          history,
          step,
          ranks.size,
          faults.filter((fault) => fault.key === key),
        );
    }
    for (const { layout } of saves) {
      const known = getOrSet(this.#layouts, layout, () => ({ saves: 0, lastStep: -1 }));
      if (known.lastStep !== step) known.saves++;
      known.lastStep = step;
    }
  }

  episodes(): Episode[] {
    return [...this.#keys].flatMap(([key, { byKind }]) =>
      RULES.flatMap(({ kind, excuse }) =>
        (byKind.get(kind)?.all ?? []).map(({ stretch, note }): Episode => {
          const { standing = "fault", why } = excuse?.({ stretch, ...note }) ?? {};
          return { kind, key, stretch, standing, message: note.fault.message + (why ? `, ${why}` : "") };
        }),
      ),
    );
  }

  #seeKey(key: string, history: KeyHistory, step: number, rankCount: number, faults: readonly Fault[]): void {
    const faultyRanks = new Set(faults.flatMap(({ ranks }) => ranks));
    history.wasSound ||= faultyRanks.size < rankCount;
    for (const [kind, streaks] of history.byKind) if (!faults.some((fault) => fault.kind === kind)) streaks.fails(step);
    for (const fault of new Map(faults.toReversed().map((one) => [one.kind, one])).values()) {
      const note = { fault, isFromStart: !history.wasSound };
      getOrSet(history.byKind, fault.kind, () => new Streaks()).holds({ step, ...this.#past(key, step) }, () => ({
        ranks: fault.ranks,
        note,
      }));
    }
  }

  #past(key: string, step: number): { savesBefore: number; previousStep: number } {
    const own = [...this.#layouts].filter(([{ keys }]) => keys.has(key)).map(([, known]) => known);
    const previousStep = own.length > 0 ? own.reduce((most, { lastStep }) => Math.max(most, lastStep), 0) : step;
    return { savesBefore: own.reduce((sum, { saves }) => sum + saves, 0), previousStep };
  }
}
