// SCEPTER writes <work>/<phase>_probe/step-<N>/meta.json, which maps each key to plain data, to a file's path, or to
// { ori_file: rows of paths, html }. The paths are those of the machine that trained, the rank is only in the file
// names, and the labels are only in the HTML gallery.
// Source: https://github.com/modelscope/scepter/blob/main/scepter/modules/solver/hooks/data_probe.py
import { validate } from "@diag/calls";
import { entryAt, type Folder, joinPath, parseJson, type Source, textOf } from "@diag/io";
import { getOrSet, groupBy } from "@diag/stats";
import * as z from "zod";
import type { ImportedEntry, ImportedFile, ImportedRecord, Warn } from "../model/imported.ts";
import { type Counts, type LeafPath, PHASES, type Phase } from "../model/record.ts";
import type { ImportFormat, ImportSearch } from "./import-format.ts";
import { inputOf, type ProbeTree } from "./values.ts";

export const SCEPTER_FILE = "meta.json";

const filesSchema = z.object({ ori_file: z.array(z.unknown()), html: z.string().optional() });
const distributionsSchema = z.record(z.string(), z.record(z.string(), z.number()));
// What follows the key's prefix in a file name: the rank, maybe a batch index, and the shape.
const MEDIA_NAME = /probe_(\d+)_(?:\d+_)?\[([\d_]*)\]\.\w+$/;
// In an inner list the rank stands earlier, as <element>_<rank>_<position>, and the usual place holds 0.
const INNER_LIST_RANK = /_(\d+)_\d+[_/]probe_0_[^/]*$/;
const ARRAY_RANK = /(?:_step_\d+|\/\d+|\/[^/]*?_)_(\d+)_[\d_]*\.npy$/;
const NON_FINITE_MARK = "\u0000non-finite ";

export const SCEPTER: ImportFormat = {
  name: "a SCEPTER probe folder",
  recognise: ({ kind, name }) => kind === "folder" && PHASES.some((phase) => name === `${phase}_probe`),
  findIn({ folder, files }, search) {
    const digits = /-(\d{1,15})$/.exec(folder.name)?.[1];
    if (digits === undefined) return [];
    const meta = files.find(({ name }) => name === SCEPTER_FILE);
    if (!meta && phaseOf(folder))
      search.warn({ code: "not_imported", message: `${folder.path}: has no ${SCEPTER_FILE}, so it was left out.` });
    if (!meta) return [];
    return [
      {
        path: folder.path,
        async *read() {
          yield* readScepterStep(folder, meta, Number(digits), search);
        },
      },
    ];
  },
};

/** From the name of the folder above. A path such as "." does not show that, and the identity does. */
function phaseOf(folder: Folder): Phase | undefined {
  const parents = [folder.path, folder.identity()].map((path) => path.split("/").filter(Boolean).at(-2));
  return PHASES.find((phase) => parents.includes(`${phase}_probe`));
}

/** One record for each rank. Plain data was merged on rank 0 and stays there, unless it is one number for each rank. */
function readScepterStep(
  folder: Folder,
  file: Source,
  step: number,
  { totals: earlierTotals, warn }: ImportSearch,
): ImportedRecord[] {
  const meta = validate(
    z.record(z.string(), z.custom<ProbeTree>()),
    parsePythonJson(textOf(file), file.path),
    file.path,
  );
  const phase = phaseOf(folder) ?? "train";
  const byRank = new Map<number, ImportedEntry[]>();
  const add = (rank: number, entry: ImportedEntry): void => void getOrSet(byRank, rank, () => []).push(entry);

  const plain: [string, ProbeTree][] = [];
  for (const [key, value] of Object.entries(meta)) {
    const distributions = key.endsWith("_distribute") ? distributionsSchema.safeParse(value).data : undefined;
    // Shares follow from the counts.
    if (distributions && key.endsWith("_norm_distribute")) continue;
    for (const [name, counts] of Object.entries(distributions ?? {}))
      add(0, categoriesEntry(`${key}/${name}`, phase, counts, earlierTotals));
    if (distributions) continue;

    const files = filesOf(value, folder, warn);
    if (files === undefined) plain.push([key, value]);
    for (const [rank, own] of groupBy(files ?? [], (file) => file.rank)) add(rank, { facts: { key }, files: own });
  }
  const rankCount = byRank.size;
  for (const [key, value] of plain) {
    const isByRank =
      rankCount > 1 &&
      Array.isArray(value) &&
      value.length === rankCount &&
      value.every((one) => typeof one === "number");
    for (const [rank, own] of (isByRank ? value : [value]).entries())
      add(rank, { facts: inputOf(key, own).facts, files: [] });
  }
  const { modifiedMs: writtenAtMs = 0 } = file.stat();
  return [...byRank].map(([rank, entries]) => ({
    origin: `scepter ${folder.name}`,
    phase,
    step,
    rank,
    writtenAtMs,
    entries,
  }));
}

/** Python's `json` writes bare NaN and Infinity, which JSON does not have. */
export function parsePythonJson(text: string, path: string): unknown {
  const quoted = text.replace(/"(?:[^"\\]|\\.)*"|NaN|-?Infinity/gs, (token) =>
    token.startsWith('"') ? token : JSON.stringify(NON_FINITE_MARK + token),
  );
  const plain = parseJson(quoted, path);
  if (quoted === text) return plain;
  return JSON.parse(quoted, (_, value) =>
    typeof value === "string" && value.startsWith(NON_FINITE_MARK)
      ? Number(value.slice(NON_FINITE_MARK.length))
      : value,
  );
}

/** SCEPTER's counts add up from the start of the run. */
function categoriesEntry(
  key: string,
  phase: string,
  given: Record<string, number>,
  earlierTotals: Map<string, Counts>,
): ImportedEntry {
  const totals = Object.entries(given);
  const earlier = new Map(earlierTotals.get(phase + key));
  earlierTotals.set(phase + key, totals);
  const counts: Counts = totals.map(([category, total]) => [category, total - (earlier.get(category) ?? 0)]);
  return { facts: { key, totals, counts: counts.filter(([, count]) => count > 0) }, files: [] };
}

function filesOf(value: unknown, folder: Folder, warn: Warn): (ImportedFile & { rank: number })[] | undefined {
  const isLoneFile = typeof value === "string" && (MEDIA_NAME.test(value) || ARRAY_RANK.test(value));
  const listed = isLoneFile ? { ori_file: [value], html: undefined } : filesSchema.safeParse(value).data;
  if (!listed) return undefined;
  const gallery = listed.html === undefined ? undefined : findHere(listed.html, folder);
  const labels = gallery === undefined ? new Map<string, string>() : galleryLabels(textOf(gallery.content));

  return listed.ori_file.flatMap((row, rowIndex) => {
    const names = [row].flat(8).filter((name) => typeof name === "string");
    return names.flatMap((name, column) => {
      const found = findHere(name, folder);
      if (found === undefined)
        warn({
          code: "missing_file",
          message: `${joinPath(folder.path, SCEPTER_FILE)}: names ${name}, which is not in that folder.`,
        });
      if (found === undefined) return [];
      const { inside, content } = found;
      const innerRank = /_step_\d+[_/]probe_[^/]*$/.test(inside) ? undefined : INNER_LIST_RANK.exec(inside)?.[1];
      const [, mediaRank, shape = ""] = MEDIA_NAME.exec(inside) ?? [];
      const path: LeafPath = isLoneFile ? [] : innerRank === undefined ? [rowIndex] : [rowIndex, column];
      const rank = Number(innerRank ?? mediaRank ?? ARRAY_RANK.exec(inside)?.[1] ?? 0);
      return {
        path,
        rank,
        name: content.path,
        content,
        label: labels.get(`${rowIndex}-${column}`),
        clipSize: shape.split("_").map(Number).slice(-4, -1),
      };
    });
  });
}

/** The file in `folder` that a path from elsewhere means: its longest tail that exists there. It cannot lead outside. */
function findHere(path: string, folder: Folder): { inside: string; content: Source } | undefined {
  const parts = path
    .split(/[\\/]/)
    .filter((part) => part !== "" && part !== "." && part !== "..")
    .slice(-4);
  return parts.flatMap((_, start) => {
    const inside = `/${parts.slice(start).join("/")}`;
    const content = entryAt(folder, inside);
    return content?.kind === "file" ? { inside, content } : [];
  })[0];
}

/** Captions read "row-column|label"; a long label stands in a text box, followed by "row-column". */
function galleryLabels(page: string): Map<string, string> {
  const inCaptions = [...page.matchAll(/<strong>(\d+-\d+)\|([^<]*)</g)].map(([, place, label]) => [place, label]);
  const inBoxes = [...page.matchAll(/<textarea[^<>]*>([^<]*)<\/textarea><br><font[^<>]*><strong>(\d+-\d+)</g)].map(
    ([, label, place]) => [place, label],
  );
  return new Map(
    [...inCaptions, ...inBoxes].map(([place = "", label = ""]) => [
      place,
      label.replaceAll("&lt;", "<").replaceAll("&gt;", ">"),
    ]),
  );
}
