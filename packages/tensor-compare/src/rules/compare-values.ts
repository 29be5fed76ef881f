// Values that are not tensors are compared as Python's `==` would, on every rank. Tensors inside them must be equal.

import { groupBy } from "@diag/stats";
import { childrenOf, isSaved, type SavedEntries, type SavedValue, type StoredTensor } from "@diag/tensor-files";
import { shorten } from "@diag/terminal";
import type { LoadedFile, LoadedSide } from "../analyse/align/load-side.ts";
import { describeEntries } from "../analyse/describe/describe.ts";
import { findMismatches } from "../analyse/numerics/exact.ts";
import { measure } from "../analyse/numerics/measure.ts";
import { sameNumbers } from "../model/number-lists.ts";
import { mapPair, type Pair } from "../model/pair.ts";
import { repr, typeName } from "../model/python-repr.ts";
import type { TensorResult } from "../model/tensor-result.ts";
import { viewOf } from "../model/tensor-view.ts";
import type { Work } from "../model/work.ts";

const MAX_REPR_LENGTH = 10_000;
const MAX_NAMED = 3;

export function* compareValues(
  loaded: Pair<LoadedSide>,
  equalNan: boolean,
): Work<Partial<TensorResult> & Pick<TensorResult, "status">> {
  const steps = mapPair(loaded, ({ files }) =>
    [...groupBy(files, ({ entry }) => entry.step)].sort(([a], [b]) => a - b).map(([, group]) => group),
  );
  const pairs = steps.target.flatMap((target, index) => {
    const baseline = steps.baseline[index];
    return baseline ? pairRanks(baseline, target) : [];
  });
  let differing: Pair<LoadedFile> | undefined;
  for (const pair of pairs) {
    if (yield* areEqual(pair.baseline.value, pair.target.value, equalNan)) continue;
    differing = pair;
    break;
  }
  const sides = mapPair(loaded, (_, side) => {
    const value = (differing ?? pairs[0])?.[side].value ?? null;
    const used = describeEntries([...new Set(pairs.map((pair) => pair[side].entry))]);
    return { ...used, value: shorten(repr(value), MAX_REPR_LENGTH), type: typeName(value) };
  });
  const uneven = {
    code: "steps_dropped",
    message: `it is in ${steps.baseline.length} steps of the baseline and ${steps.target.length} of the target`,
  };
  const warnings = steps.baseline.length === steps.target.length ? {} : { warnings: [uneven] };
  if (!differing) return { status: "passed", ...sides, ...warnings };
  const inside = yield* differencesIn(
    mapPair(differing, ({ value }) => value),
    "",
    equalNan,
  );
  const shown = mapPair(
    differing,
    ({ entry }, side) =>
      `${shorten(sides[side].value, 60)} in the ${side}${pairs.length > 1 ? ` (rank ${entry.rank}, step ${entry.step})` : ""}`,
  );
  const where = pairs.length > 1 ? ` (rank ${differing.target.entry.rank}, step ${differing.target.entry.step})` : "";
  const more = inside.length > MAX_NAMED ? `; and ${inside.length - MAX_NAMED} more` : "";
  const message =
    inside.length > 0
      ? inside.slice(0, MAX_NAMED).join("; ") + more + where
      : sides.baseline.value === sides.target.value
        ? `what it holds differs: ${shown.target}`
        : `${shown.baseline}, but ${shown.target}`;
  return { status: "failed", reason: "values_differ", message, ...sides, ...warnings };
}

/** Each innermost place at which two containers differ, such as `[0]['lr']`. None for any other values. */
function* differencesIn(values: Pair<SavedValue>, path: string, equalNan: boolean): Work<string[]> {
  const children = mapPair(values, (value) => new Map(childrenOf(value).map(([key, child]) => [repr(key), child])));
  if (children.baseline.size === 0 || children.target.size === 0 || isSaved(values.target, "set")) return [];
  const found: string[] = [];
  for (const key of new Set([...children.baseline.keys(), ...children.target.keys()])) {
    const [baseline, target, place] = [children.baseline.get(key), children.target.get(key), `${path}[${key}]`];
    if (baseline === undefined || target === undefined) {
      found.push(`only the ${baseline === undefined ? "target" : "baseline"} has ${place}`);
    } else if (!(yield* areEqual(baseline, target, equalNan))) {
      const deeper = yield* differencesIn({ baseline, target }, place, equalNan);
      const [x, y] = [baseline, target].map((value) => shorten(repr(value), 60));
      const own = x === y ? `${place} differs` : `${place} is ${x} in the baseline, but ${y} in the target`;
      for (const text of deeper.length > 0 ? deeper : [own]) found.push(text);
    }
  }
  return found;
}

/** Rank against rank where both sides have the same ranks; else every file against the other side's first. */
function pairRanks(
  baseline: readonly [LoadedFile, ...LoadedFile[]],
  target: readonly [LoadedFile, ...LoadedFile[]],
): Pair<LoadedFile>[] {
  const ranksOf = (files: readonly LoadedFile[]): number[] => files.map(({ entry }) => entry.rank);
  if (sameNumbers(ranksOf(baseline), ranksOf(target)))
    return target.map((file, index) => ({ baseline: baseline[index] ?? file, target: file }));
  return [
    ...target.map((file) => ({ baseline: baseline[0], target: file })),
    ...baseline.slice(1).map((file) => ({ baseline: file, target: target[0] })),
  ];
}

function* areEqual(a: SavedValue, b: SavedValue, equalNan: boolean): Work<boolean> {
  if (isSaved(a, "tensor")) return isSaved(b, "tensor") && (yield* tensorsEqual(a, b, equalNan));
  if (
    typeof a !== "object" ||
    a === null ||
    typeof b !== "object" ||
    b === null ||
    !("items" in a || "entries" in a) ||
    a.kind === "set"
  ) {
    return identityOf(a) === identityOf(b) && (equalNan || !(isSaved(a, "float") && Number.isNaN(a.value)));
  }
  if (containerType(a) !== containerType(b)) return false;
  const [own, others] = [childrenByKey(a), childrenByKey(b)];
  if (own.size !== others.size) return false;
  for (const [key, value] of own) {
    const other = others.get(key);
    if (other === undefined || !(yield* areEqual(value, other, equalNan))) return false;
  }
  return true;
}

function* tensorsEqual(a: StoredTensor, b: StoredTensor, equalNan: boolean): Work<boolean> {
  const [x, y] = [viewOf(a), viewOf(b)];
  if (!sameNumbers(x.shape, y.shape)) return false;
  const measured = yield* measure(x, y, { equalNan });
  return measured.maxAbsDiff === 0 && (yield* findMismatches(x, y, measured)).count === 0;
}

function containerType(value: Extract<SavedValue, object>): string {
  return value.kind === "object" ? value.className : value.kind === "size" ? "tuple" : value.kind;
}

function childrenByKey(value: Extract<SavedValue, object>): SavedEntries {
  if ("items" in value) return new Map(value.items.entries());
  return new Map("entries" in value ? [...value.entries].map(([key, child]) => [identityOf(key), child]) : []);
}

/** Text that two hashable values share exactly if Python calls them equal: 2, 2.0 and 2+0j do, and so do 1 and True. */
function identityOf(value: SavedValue): string {
  const number = (real: number): string => String(Number.isInteger(real) ? BigInt(real) : real);
  if (typeof value === "boolean") return number(Number(value));
  if (isSaved(value, "float")) return number(value.value);
  if (isSaved(value, "complex") && value.imaginary === 0) return number(value.real);
  if (isSaved(value, "tuple") || isSaved(value, "size")) return `(${value.items.map(identityOf)})`;
  return isSaved(value, "set") ? `set(${value.items.map(identityOf).sort()})` : repr(value);
}
