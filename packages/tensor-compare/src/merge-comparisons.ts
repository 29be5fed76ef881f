import { DiagError, validate } from "@diag/calls";
import { readJson } from "@diag/io/node";
import { formatRanges } from "@diag/terminal";
import { dropLatePercentiles } from "./analyse/add-percentiles.ts";
import { conclude } from "./analyse/conclude.ts";
import { type Comparison, comparisonSchema, type Part } from "./model/comparison.ts";
import { indexes } from "./model/number-lists.ts";

type NamedPart = Comparison & { readonly part: Part; readonly subject: string };

/**
 * Joins the parts of a comparison that was run with `shard` into what one whole run gives. Each part is a result,
 * or the path of its JSON. The dumps are not read again. Rejects with `missing_part` or `foreign_part` unless
 * there is exactly one of each, all from the same files and options.
 *
 * @example
 * const whole = await mergeComparisons(["part-1.json", "part-2.json"]);
 */
export async function mergeComparisons(parts: readonly (string | Comparison)[]): Promise<Comparison> {
  const byIndex = new Map<number, NamedPart>();
  let first: NamedPart | undefined;
  for (const [place, input] of parts.entries()) {
    const named = await readPart(input, place);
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
  const firstFailure = tensors.findIndex(({ status }) => status === "failed");
  return conclude(first.setup, tensors, firstFailure < 0 ? undefined : partAt(firstFailure)?.part.evidence);
}

async function readPart(input: string | Comparison, place: number): Promise<NamedPart> {
  const subject = typeof input === "string" ? input : `parts[${place}]`;
  const comparison =
    typeof input === "string" ? await readJson(input, comparisonSchema) : validate(comparisonSchema, input, subject);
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
