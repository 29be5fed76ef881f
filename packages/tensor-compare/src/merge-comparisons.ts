import {
  createPacer,
  DiagError,
  optionWarnings,
  TASK_OPTIONS,
  type TaskOptions,
  validate,
  withWarnings,
} from "@diag/calls";
import { type Input, jsonOf, type Source, withArchives } from "@diag/io";
import { at } from "@diag/stats";
import { formatRanges } from "@diag/terminal";
import { dropLatePercentiles } from "./analyse/describe/add-percentiles.ts";
import { listFolder } from "./formats/layout.ts";
import { isInput } from "./formats/read-run.ts";
import { type Comparison, comparisonSchema, type Part } from "./model/comparison.ts";
import { indexes } from "./model/number-lists.ts";
import { conclude } from "./rules/conclude.ts";

type NamedPart = Comparison & { readonly part: Part; readonly subject: string };

/**
 * Joins the parts of a comparison that was run with `shard` into what one whole run gives. Each part is a result,
 * its JSON, or a folder or archive of such files. The dumps are not read again. Rejects with `missing_part` or `foreign_part` unless
 * there is exactly one of each, all from the same files and options.
 *
 * @example
 * const whole = await mergeComparisons([firstPart, memorySource("part-2.json", text)]);
 */
export async function mergeComparisons(
  parts: readonly (Input | Comparison)[],
  options: TaskOptions = {},
): Promise<Comparison> {
  const inputs = parts.filter(isInput);
  const { signal, onProgress } = options;
  const whole = await withArchives(inputs, { signal, onProgress }, (opened) =>
    mergeParts(
      parts.flatMap<Source | Comparison>((part) => (isInput(part) ? filesOf(at(opened, inputs.indexOf(part))) : part)),
      options,
    ),
  );
  return withWarnings(whole, optionWarnings("mergeComparisons", options, TASK_OPTIONS));
}

function filesOf(input: Input): Source[] {
  if (input.kind === "file") return [input];
  const found = listFolder(input).files.filter(({ name }) => name.endsWith(".json"));
  if (found.length > 0) return found;
  throw new DiagError("missing_part", `${input.path}: holds no .json file`);
}

async function mergeParts(
  parts: readonly (Source | Comparison)[],
  { signal, onProgress }: TaskOptions,
): Promise<Comparison> {
  const [byIndex, pace] = [new Map<number, NamedPart>(), createPacer(signal)];
  let first: NamedPart | undefined;
  for (const [place, input] of parts.entries()) {
    onProgress?.({ label: "Reading parts", done: place, total: parts.length });
    await pace();
    const named = readPart(input, place);
    first ??= named;
    const { index, count, fingerprint } = named.part;
    if (fingerprint !== first.part.fingerprint || count !== first.part.count) {
      throw new DiagError(
        "foreign_part",
        `${named.subject}: has other dumps, options or number of parts than ${first.subject}`,
      );
    }
    const twin = byIndex.get(index);
    if (twin)
      throw new DiagError("foreign_part", `${named.subject}: is part ${index} of ${count}, as ${twin.subject} is`);
    byIndex.set(index, named);
  }
  if (!first) throw new DiagError("missing_part", "there are no parts to merge");
  const { count, tensorCount } = first.part;
  if (byIndex.size < count) {
    const missing = indexes(Math.min(count, 2 ** 20))
      .map((index) => index + 1)
      .filter((index) => !byIndex.has(index));
    throw new DiagError("missing_part", `missing part ${formatRanges(missing)} of ${count}`);
  }
  const partAt = (position: number): NamedPart | undefined => byIndex.get((position % count) + 1);
  const tensors = indexes(tensorCount).flatMap(
    (position) => partAt(position)?.tensors[Math.floor(position / count)] ?? [],
  );
  dropLatePercentiles(tensors);
  const findings = [...byIndex.values()].flatMap(({ part: { index, evidence, moreEvidence = [] }, tensors: own }) =>
    [
      ...moreEvidence,
      ...(evidence ? [[own.findIndex(({ status }) => status === "failed"), evidence] as const] : []),
    ].map(([place, found]) => [place * count + index - 1, found] as const),
  );
  return conclude(first.setup, tensors, new Map(findings));
}

function readPart(input: Source | Comparison, place: number): NamedPart {
  const subject = isInput(input) ? input.path : `parts[${place}]`;
  const comparison = isInput(input) ? jsonOf(input, comparisonSchema) : validate(comparisonSchema, input, subject);
  const { part, tensors } = comparison;
  if (!part) throw new DiagError("foreign_part", `${subject}: is a whole comparison, not a part made with --shard`);
  const expected = Math.ceil((part.tensorCount - part.index + 1) / part.count) + 0;
  if (part.index > part.count || tensors.length !== expected) {
    throw new DiagError(
      "wrong_format",
      `${subject}: part ${part.index} of ${part.count} should hold ${expected} tensors, not ${tensors.length}`,
    );
  }
  return { ...comparison, part, subject };
}
