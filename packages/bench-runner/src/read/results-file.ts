import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { DiagError, systemCode } from "@diag/calls";
import { decodeText, parseJson, readBytes } from "@diag/io/node";
import * as z from "zod";
import { type Experiment, experimentOf } from "../model/experiment.ts";
import { REPORT } from "../model/report.ts";
import { readHyperfine } from "./hyperfine.ts";
import { readPyperf } from "./pyperf.ts";
import { readReport } from "./report.ts";
import { isSavedRun, readSavedRun } from "./saved-run.ts";
import { readSkybison } from "./skybison.ts";

const MAX_BYTES = 256 * 2 ** 20;
// Far beyond any time or count, and small enough that no ratio or variance overflows.
const MAX_EXPONENT = 30;

interface Reader {
  recognises(json: unknown): boolean;
  read(json: unknown, path: string): Experiment | Promise<Experiment>;
}

function fits(schema: z.ZodType): Reader["recognises"] {
  return (json) => schema.safeParse(json).success;
}

const READERS: readonly Reader[] = [
  { recognises: isSavedRun, read: async (json, path) => experimentOf(await readSavedRun(json, path)) },
  { recognises: fits(z.object({ schema: z.object({ name: z.literal(REPORT.name) }) })), read: readReport },
  { recognises: fits(z.object({ results: z.array(z.unknown()) })), read: readHyperfine },
  { recognises: fits(z.object({ benchmarks: z.array(z.unknown()) })), read: readPyperf },
  { recognises: Array.isArray, read: readSkybison },
];

/** Reads results of ours, hyperfine's, pyperf's or Skybison's, plain or gzipped, by their content. */
export async function readResultsFile(path: string): Promise<Experiment> {
  const json = await readResultsJson(path);
  const reader = READERS.find(({ recognises }) => recognises(json));
  if (!reader) {
    throw new DiagError("wrong_format", `${path}: not benchmark results from diag, hyperfine, pyperf or Skybison`);
  }
  const experiment = await reader.read(json, path);
  checkMagnitudes(experiment, path);
  return experiment;
}

function checkMagnitudes({ series }: Experiment, path: string): void {
  for (const [metric, samples] of series.flatMap((one) => [...one.samples])) {
    const odd = samples.find((value) => value !== 0 && Math.abs(Math.log10(Math.abs(value))) > MAX_EXPONENT);
    if (odd !== undefined) throw new DiagError("wrong_format", `${path}: ${odd} is no plausible sample of ${metric}`);
  }
}

export async function readResultsJson(path: string): Promise<unknown> {
  const bytes = await readBytes(path, MAX_BYTES);
  const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b;
  return parseJson(decodeText(isGzip ? await unzip(bytes, path) : bytes), path);
}

async function unzip(bytes: Buffer, path: string): Promise<Buffer> {
  try {
    return await promisify(gunzip)(bytes, { maxOutputLength: MAX_BYTES });
  } catch (cause) {
    throw systemCode(cause) === "ERR_BUFFER_TOO_LARGE"
      ? new DiagError("too_large", `${path}: unpacks to more than the limit of ${MAX_BYTES} bytes`, { cause })
      : new DiagError("truncated", `${path}: the gzip data is damaged or cut short`, { cause });
  }
}
