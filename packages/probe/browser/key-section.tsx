import type { JSX } from "preact";
import type { MergedKey } from "../src/model/merged-step.ts";
import { Categories, KeyCharts } from "./key-charts.tsx";
import { shownRange } from "./layers.tsx";
import { RankGrid, RankValues } from "./rank-grid.tsx";
import { layersOf, type Scene } from "./scene.ts";

const OPEN_VALUE_LINES = 8;
const MAX_NAMED_RANKS = 16;

interface SectionProps {
  readonly scene: Scene;
  readonly name: string;
  readonly labelSearch: string;
}

/** All that one key has at the shown step, and its charts over all steps. */
export function KeySection({ scene, name, labelSearch }: SectionProps): JSX.Element {
  const { step, overview } = scene;
  const merged = step.keys.find(({ key }) => key === name);
  const findings = overview?.findings.filter(({ key, steps }) => key === name && steps.includes(step.step));
  return (
    <section class="key" data-key={name}>
      <h2>
        {name}
        {findings?.map(({ kind }) => (
          <span class="badge bad" key={kind}>
            {kind}
          </span>
        ))}
        {merged &&
          rangesOf(scene, merged).map((text) => (
            <span class="badge faint" key={text}>
              {text}
            </span>
          ))}
      </h2>
      {merged ? (
        <Recorded scene={scene} merged={merged} labelSearch={labelSearch} />
      ) : (
        <Absent scene={scene} name={name} />
      )}
      {overview && <KeyCharts name={name} overview={overview} step={step.step} />}
    </section>
  );
}

function Recorded({ scene, merged, labelSearch }: Omit<SectionProps, "name"> & { merged: MergedKey }): JSX.Element {
  const { key, entries, categories } = merged;
  const withValues = entries.filter(
    ({ value, items }) => value !== undefined || items.some(({ type }) => type === "array"),
  );
  const usualRanks = scene.overview?.keys.find((one) => one.key === key)?.ranks ?? [];
  // A key that only one rank ever saves is not missing on the others.
  const expected = usualRanks.length > 1 ? [...new Set([...usualRanks, ...merged.missingRanks])] : [];
  const missing = expected.filter((rank) => !entries.some((entry) => entry.rank === rank)).sort((a, b) => a - b);
  return (
    <>
      {[...new Set(entries.map(({ caption }) => caption))].map(
        (caption) =>
          caption && (
            <p class="caption" key={caption}>
              {caption}
            </p>
          ),
      )}
      {entries.map(
        ({ problem }) =>
          problem && (
            <p class="doubt" key={problem}>
              {problem}.
            </p>
          ),
      )}
      <RankGrid scene={scene} entries={entries} labelSearch={labelSearch} />
      {categories.length > 0 && <Categories categories={categories} />}
      {withValues.length > OPEN_VALUE_LINES || (withValues.length > 0 && categories.length > 0) ? (
        <details>
          <summary>Each rank's value</summary>
          <RankValues scene={scene} entries={withValues} />
        </details>
      ) : (
        <RankValues scene={scene} entries={withValues} />
      )}
      {missing.length > 0 && (
        <p class="gap">
          Nothing {scene.live && "yet "}from {missing.length === 1 ? "rank" : "ranks"}{" "}
          {missing.slice(0, MAX_NAMED_RANKS).join(", ")}
          {missing.length > MAX_NAMED_RANKS && ` and ${missing.length - MAX_NAMED_RANKS} more`}
        </p>
      )}
    </>
  );
}

function Absent({ scene, name }: Omit<SectionProps, "labelSearch">): JSX.Element {
  const steps = scene.overview?.keys.find(({ key }) => key === name)?.steps ?? [];
  const nearest = [steps.findLast((step) => step < scene.step.step), steps.find((step) => step > scene.step.step)];
  return (
    <p class="gap">
      Not saved at this step.{" "}
      {nearest.map(
        (step) =>
          step !== undefined && (
            <button type="button" key={step} onClick={() => scene.change({ step: String(step) })}>
              Go to step {step}
            </button>
          ),
      )}
    </p>
  );
}

/** Says what black and white stand for, so that no contrast is changed unseen. */
function rangesOf(scene: Scene, { entries }: MergedKey): string[] {
  const texts = entries.flatMap((entry) =>
    entry.items.flatMap((item, index) => {
      if (item.type === "array") return [];
      if (item.classes) return `${item.dtype} classes`;
      if (item.colormap) return `${item.dtype} in ${item.colormap}`;
      const range = shownRange(item, layersOf(scene, entry, item, index).range);
      return `${item.dtype} in [${range.join(", ")}]${item.clipped > 0 ? ", clipped" : ""}${item.masked ? ", under classes" : ""}`;
    }),
  );
  return [...new Set(texts)];
}
