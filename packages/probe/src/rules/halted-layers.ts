import { getOrSet } from "@diag/stats";
import { Streaks } from "../analyse/series/streaks.ts";
import type { Episode } from "../model/episode.ts";
import { onRanks } from "../model/fault.ts";
import type { Layout } from "../model/save.ts";
import type { Attendance, Watcher } from "./rule.ts";

/** `probe.watch` lists here each layer that requires a gradient, even if it got none. */
const TRAINED_LAYERS_KEY = /(^|\/)layer_grad_norm$/;
const LASTING_SAVES = 3;

/** One watched model. */
interface Model {
  /** Under pipeline parallelism each rank has layers of its own. */
  readonly layersByRank: Map<number, ReadonlySet<string>>;
  readonly halts: Map<string, Streaks<undefined>>;
  previousStep: number;
  saves: number;
}

/** Finds a layer that was trained and no longer is. One that never was is frozen on purpose. */
export class HaltWatcher implements Watcher<Attendance> {
  readonly #models = new Map<string, Model>();
  readonly #layers = new Map<Layout, Map<string, Set<string>>>();

  see({ step, saves }: Attendance): void {
    const saved = new Map<string, Map<number, ReadonlySet<string>>>();
    for (const { layout, rank } of saves)
      for (const [key, layers] of getOrSet(this.#layers, layout, () => layersOf(layout)))
        getOrSet(saved, key, () => new Map()).set(rank, layers);
    for (const [key, byRank] of saved) {
      const fresh = (): Model => ({ layersByRank: new Map(), halts: new Map(), previousStep: step, saves: 0 });
      seeModel(getOrSet(this.#models, key, fresh), step, byRank);
    }
  }

  episodes(): Episode[] {
    return [...this.#models].flatMap(([key, { halts, layersByRank }]) =>
      [...halts].flatMap(([layer, { all }]) =>
        all
          .filter(({ stretch }) => stretch.saves >= LASTING_SAVES || stretch.recoveredAt === undefined)
          .map(({ stretch }): Episode => {
            const name = key.replace(TRAINED_LAYERS_KEY, `$1${layer}`);
            const ranks = layersByRank.size > 1 ? ` on ${onRanks(stretch.ranks)}` : "";
            const message = `layer "${name}" was trained up to step ${stretch.previousStep}, and is then frozen${ranks}`;
            const standing = stretch.saves >= LASTING_SAVES ? "fault" : "pending";
            return { kind: "frozen", key, layer, stretch, standing, message };
          }),
      ),
    );
  }
}

function layersOf({ columns }: Layout): Map<string, Set<string>> {
  const byKey = new Map<string, Set<string>>();
  for (const column of columns)
    if (column?.layer !== undefined && TRAINED_LAYERS_KEY.test(column.key))
      getOrSet(byKey, column.key, () => new Set()).add(column.layer);
  return byKey;
}

function seeModel(model: Model, step: number, byRank: ReadonlyMap<number, ReadonlySet<string>>): void {
  const halted = new Map<string, number[]>();
  for (const [rank, layers] of byRank) {
    const known = model.layersByRank.get(rank);
    if (known === layers) continue;
    // Where other layers take over, training has moved to another stage, or layers take turns.
    if (!known || [...layers].some((layer) => !known.has(layer))) model.layersByRank.set(rank, layers);
    else for (const layer of known) if (!layers.has(layer)) getOrSet(halted, layer, () => []).push(rank);
  }
  for (const [layer, streaks] of model.halts) if (!halted.has(layer)) streaks.fails(step);
  const onset = { step, previousStep: model.previousStep, savesBefore: model.saves++ };
  for (const [layer, ranks] of halted)
    getOrSet(model.halts, layer, () => new Streaks()).holds(onset, () => ({ ranks, note: undefined }));
  model.previousStep = step;
}
