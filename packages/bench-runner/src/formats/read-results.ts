import { DiagError } from "@diag/calls";
import { bytesOf, decodeText, formatOf, parseJson, type Source, unknownFormat } from "@diag/io";
import type { Experiment } from "../model/experiment.ts";
import type { ResultsFile, ResultsFormat } from "./format.ts";
import { RESULTS_FORMATS } from "./table.ts";

// JSON is parsed whole, and takes several times its size in memory.
export const MAX_RESULTS_BYTES = 256 * 2 ** 20;
// Far beyond any time or count, and small enough that no ratio or variance overflows.
const MAX_EXPONENT = 30;

type Neighbours = Pick<ResultsFile, "beside" | "sibling">;

/** Reads results in any format of the table, told by their content. */
export function readResults(source: Source, neighbours: Neighbours): Experiment {
  const { format, file } = identify(source);
  if (!format) throw unknownFormat(RESULTS_FORMATS, source);
  const experiment = format.read({ ...file, ...neighbours });
  checkMagnitudes(experiment, source.path);
  return experiment;
}

/** Tells the format from the file's start, or else from all of its JSON. Throws where that JSON is damaged. */
export function identify(source: Source): {
  format: ResultsFormat | undefined;
  file: Omit<ResultsFile, keyof Neighbours>;
} {
  const bytes = bytesOf(source, MAX_RESULTS_BYTES);
  const [{ path }, text] = [source, decodeText(bytes)];
  let parsed: unknown;
  const json = (): unknown => (parsed ??= parseJson(text, path));
  const mayBeJson = /^\s*([[{]|$)/.test(text);
  const format =
    formatOf(RESULTS_FORMATS, source, bytes) ??
    RESULTS_FORMATS.find(({ outlineOfText }) => outlineOfText?.test(text)) ??
    RESULTS_FORMATS.find(({ outline }) => mayBeJson && outline?.safeParse(json()).success);
  return { format, file: { path, text, json } };
}

function checkMagnitudes({ series }: Experiment, path: string): void {
  for (const [metric, samples] of series.flatMap((one) => [...one.samples])) {
    const odd = samples.find((value) => value !== 0 && Math.abs(Math.log10(Math.abs(value))) > MAX_EXPONENT);
    if (odd !== undefined) throw new DiagError("wrong_format", `${path}: ${odd} is no plausible sample of ${metric}`);
  }
  const spreads = series.flatMap(({ circumstances }) =>
    [...circumstances.values()].flatMap((one) => Object.entries(one.spreads ?? {})),
  );
  for (const [metric, { count, relative }] of spreads) {
    if (!(Math.max(count, relative) <= 10 ** MAX_EXPONENT))
      throw new DiagError("wrong_format", `${path}: has no plausible standard deviation or count of ${metric}`);
  }
}
