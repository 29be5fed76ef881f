import { groupBy } from "@diag/stats";
import { AXES } from "../../model/dims.ts";
import { appliesTo, type Rename, type Settings } from "../../model/options/settings.ts";
import { mapPair, type Pair, SIDES, type SideName } from "../../model/pair.ts";
import type { Pairing } from "../../model/pairing.ts";
import type { Entry, Run } from "../../model/run.ts";

/** All the files, on both sides, that hold one value. Each list is sorted by rank, then by execution order. */
export interface Bundle extends Pair<readonly Entry[]> {
  readonly name: string;
  /** The tags that all of its files on the target, or else on the baseline, have in common. */
  readonly tags: Readonly<Record<string, string>>;
  /** Set where the two sides have different names. */
  readonly pairing?: Pairing;
  /** Set where one side holds it fused with others, of these sizes. */
  readonly part?: { readonly side: SideName; readonly sizes: readonly number[]; readonly index: number };
  /** What must be added to one side, such as a residual. */
  readonly addends?: { readonly side: SideName; readonly entries: readonly (readonly Entry[])[] };
  /** Whether its steps are the calls that make up one pass. */
  readonly joinsSteps?: boolean;
}

export interface Matching {
  readonly bundles: readonly Bundle[];
  readonly filteredOut: number;
  /** The tags that tell bundles apart. */
  readonly keyTags: ReadonlySet<string>;
  /** Each side's entries, renamed and sorted. */
  readonly entries: Pair<readonly Entry[]>;
}

const DUPLICATE = "duplicate_index";

/** Renames and numbers the entries, and groups those that belong together. */
export function matchRuns(runs: Pair<Run>, settings: Settings): Matching {
  const renamed = mapPair(runs, (run, side) => run.entries.map((entry) => rename(entry, settings.renames, side)));
  const entries = mapPair(nameLoneTensors(runs, tagByFile(renamed)), numberDuplicates);
  // SGLang's dumper can repeat a rank's place on each axis in its file names.
  const isSkipped = (key: string): boolean =>
    settings.skipKeys.has(key) ||
    (!settings.asSglang && settings.skipKeys.has("rank") && AXES.some((axis) => key === `${axis}_rank`));
  const keysOf = (side: SideName): string[] => {
    const keys = new Set([DUPLICATE]);
    for (const { tags } of entries[side]) for (const key of tags.keys()) keys.add(key);
    return [...keys].filter((key) => key !== "dump_index" && !isSkipped(key));
  };
  const [targetKeys, baselineKeys] = [keysOf("target"), keysOf("baseline")];
  // A tag that no baseline file has cannot be asked of the baseline.
  const sharedKeys = targetKeys.filter((key) => baselineKeys.includes(key));
  const baselineGroups = groupBy(entries.baseline, (entry) => keyOf(entry, sharedKeys));
  const isWanted = ({ step, label }: Entry): boolean =>
    step >= settings.startStep && step <= settings.endStep && (settings.filter?.anywhere.test(label) ?? true);

  const matched = new Set<string>();
  const candidates = [...groupBy(entries.target, (entry) => keyOf(entry, targetKeys)).values()].map((group) => {
    const key = keyOf(group[0], sharedKeys);
    matched.add(key);
    const target = group.filter(isWanted);
    return target.length > 0 && bundleOf(group[0].name, baselineGroups.get(key) ?? [], target);
  });
  const unmatched = [...baselineGroups].flatMap(([key, group]) => (matched.has(key) ? [] : group));
  for (const group of groupBy(unmatched, (entry) => keyOf(entry, baselineKeys)).values()) {
    candidates.push(group.some(isWanted) && bundleOf(group[0].name, group, []));
  }
  const bundles = candidates.filter((bundle) => bundle !== false);
  return { bundles, filteredOut: candidates.length - bundles.length, keyTags: new Set(targetKeys), entries };
}

function keyOf({ name, tags }: Entry, keys: readonly string[]): string {
  let text = name;
  for (const key of keys) text += `\0${tags.get(key) ?? (key === DUPLICATE ? "0" : "\x01")}`;
  return text;
}

function bundleOf(name: string, baseline: readonly Entry[], target: readonly Entry[]): Bundle {
  const own = target.length > 0 ? target : baseline;
  const shared = [...(own[0]?.tags ?? [])].filter(([key, value]) => own.every(({ tags }) => tags.get(key) === value));
  return { name, tags: Object.fromEntries(shared), baseline, target };
}

function withTag(entry: Entry, key: string, value: string): Entry {
  return { ...entry, tags: new Map(entry.tags).set(key, value) };
}

/** Sorts the entries, and numbers those that differ in nothing but their order. */
function numberDuplicates(entries: readonly Entry[]): Entry[] {
  const sorted = entries.toSorted((a, b) => a.rank - b.rank || a.index - b.index);
  const identityOf = ({ name, tags }: Entry): string => {
    let text = name;
    for (const [key, value] of tags) if (key !== "dump_index") text += `\0${key}=${value}`;
    return text;
  };
  const numbers = new Map<Entry, number>();
  for (const group of groupBy(sorted, identityOf).values()) {
    if (group.length > 1) for (const [number, entry] of group.entries()) numbers.set(entry, number);
  }
  return sorted.map((entry) => (numbers.has(entry) ? withTag(entry, DUPLICATE, String(numbers.get(entry))) : entry));
}

/** Plain files are matched by key, however they are divided, until some key is in two files. Then the file counts too. */
function tagByFile(entries: Pair<readonly Entry[]>): Pair<readonly Entry[]> {
  const byName = mapPair(entries, (list) =>
    groupBy(
      list.filter(({ stem }) => stem !== undefined),
      ({ name }) => name,
    ),
  );
  const repeated = new Set([...byName.baseline, ...byName.target].flatMap(([name, [, twin]]) => (twin ? name : [])));
  const ranks = mapPair(entries, ranksOfFiles);
  const isSharded = SIDES.some((side) => entries[side].some(({ stem, source }) => stem === undefined && source));
  const isOne = (name: string, side: SideName): boolean => {
    const group = byName[side].get(name) ?? [];
    const held = new Set(group.map(({ source }) => ranks[side].get(source)));
    return group.length <= 1 || (!held.has(undefined) && held.size === group.length);
  };
  const areCopies = (name: string): boolean =>
    SIDES.every((side) => isOne(name, side)) &&
    (isSharded || byName.baseline.get(name)?.length !== byName.target.get(name)?.length);
  return mapPair(entries, (list, side) =>
    list.map((entry) => {
      if (entry.stem === undefined || !repeated.has(entry.name)) return entry;
      if (!areCopies(entry.name)) return withTag(entry, "file", entry.stem);
      const rank = ranks[side].get(entry.source);
      return rank === undefined ? entry : { ...withTag(entry, "rank", String(rank)), rank };
    }),
  );
}

/** The rank that saved each file, by its DTensors or else its name. A key in all of them is one tensor. */
function ranksOfFiles(entries: readonly Entry[]): Map<Entry["source"], number> {
  const ranks = new Map<Entry["source"], number>();
  for (const { stem, source, rank } of entries) {
    const named = /rank[_-]?(\d+)/i.exec(stem ?? "")?.[1];
    if (stem === undefined) ranks.set(source, rank);
    else if (named && !ranks.has(source)) ranks.set(source, Number(named));
  }
  return ranks;
}

/** Whether each run is a file of one tensor, and at least one of those has no key. */
export function areBareTensors(runs: Pair<Run>): boolean {
  const hasKey = ({ label, name }: Entry): boolean => label.endsWith(`:${name}`);
  const isLone = SIDES.every((side) => runs[side].layout === "single_file" && runs[side].entries.length === 1);
  return isLone && !SIDES.every((side) => runs[side].entries.every(hasKey));
}

/** Two files of one tensor each are meant to be compared, whatever they are called. */
function nameLoneTensors(runs: Pair<Run>, entries: Pair<readonly Entry[]>): Pair<readonly Entry[]> {
  const [baseline, target] = [entries.baseline[0], entries.target[0]];
  if (!areBareTensors(runs) || !baseline || !target) return entries;
  return { baseline: [{ ...baseline, name: target.name }], target: [target] };
}

function rename(entry: Entry, rules: readonly Rename[], side: SideName): Entry {
  let renamed = entry;
  for (const rule of rules.filter((candidate) => appliesTo(candidate, side))) {
    let name = "";
    let from = 0;
    for (const match of renamed.name.matchAll(rule.pattern.everywhere)) {
      // After `.*` has taken a whole name, it would match once more, on nothing.
      if (match[0] === "" && from > 0 && match.index === from) continue;
      name += renamed.name.slice(from, match.index) + substitute(rule.to, match);
      from = match.index + match[0].length;
      for (const [key, value] of Object.entries(match.groups ?? {})) {
        if (value !== undefined && !rule.to.includes(`\\g<${key}>`)) renamed = withTag(renamed, key, value);
      }
    }
    renamed = { ...renamed, name: name + renamed.name.slice(from) };
  }
  return renamed;
}

function substitute(template: string, match: RegExpExecArray): string {
  return template.replace(/\\(\d\d?)|\\g<(\w+)>/g, (_, number?: string, named?: string) => {
    const group = number ?? named ?? "";
    return match[Number(group)] ?? match.groups?.[group] ?? "";
  });
}
