// A run folder. Every path in it is relative, and every file has one writer. A log is appended to, and
// any other file is written once and then moved into place:
//
//   probe-run.json                                 the format's version
//   numbers/train.rank-3.<writer>.0.log            a log: one writer's saves that hold no tensor
//   train/step-100/rank-3.<id>.json                a record: a save that holds tensors, or any save of version 1
//   train/step-100/rank-3.<id>.0-samples.jpg       its media, written before it
//   train/step-100/rank-3.<id>.pending.json        raw tensors from the Python writer that await encoding
//   eval/step-last.json                            points at the final step
//   ranges/<slot>.rank-3.<id>.json                 the value range that a key's pictures use
//
// Keys and labels live inside the records. A file name holds at most a harmless hint of its key.
import { toHex } from "@exodus/bytes/hex.js";
import { PHASES, type Phase } from "./record.ts";

export const RUN_FILE = "probe-run.json";
export const RUN_FORMAT = { name: "diag.probe.run", version: 2 } as const;
export const RANGES_FOLDER = "ranges";
export const LOGS_FOLDER = "numbers";
const DEFAULT_STEP_PREFIX = "step";

const MAX_HINT_LENGTH = 40;
const NEWEST_STEPS = 12;

/** The records of one step may lie in several folders, if writers used different name prefixes. */
export interface StepLocation {
  readonly phase: Phase;
  readonly step: number;
  readonly folders: readonly string[];
}

export function stepId({ phase, step }: Pick<StepLocation, "phase" | "step">): string {
  return `${phase}/${step}`;
}

/** The last few steps of each phase, where late ranks mostly add. `locations` are in the order of `listSteps`. */
export function newestSteps(locations: readonly StepLocation[]): StepLocation[] {
  return locations.filter(({ phase }, index) => locations[index + NEWEST_STEPS]?.phase !== phase);
}

export function stepFolder(phase: Phase, step: number, prefix = DEFAULT_STEP_PREFIX): string {
  return `${phase}/${nameHint(prefix)}-${step}`;
}

export function lastPointer(phase: Phase, prefix = DEFAULT_STEP_PREFIX): string {
  return `${phase}/${nameHint(prefix)}-last.json`;
}

export function stepOfFolder(name: string): number | undefined {
  const digits = /^\w[\w-]*-(\d{1,16})$/.exec(name)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** What all files of one record start with. The random part keeps a repeated step from overwriting the first. */
export function newRecordStem(rank: number, id = newId()): string {
  return `rank-${rank}.${id}`;
}

export function newId(): string {
  return toHex(crypto.getRandomValues(new Uint8Array(6)));
}

export interface LogName {
  readonly phase: Phase;
  readonly rank: number;
  readonly writer: string;
  /** Counts a writer's files, from 0. */
  readonly part: number;
}

export function logPath({ phase, rank, writer, part }: LogName): string {
  return `${LOGS_FOLDER}/${phase}.rank-${rank}.${writer}.${part}.log`;
}

export function parseLogName(name: string): LogName | undefined {
  const [, start, rank, writer, part] = /^(\w+)\.rank-(\d{1,15})\.([\da-z]+)\.(\d{1,15})\.log$/.exec(name) ?? [];
  const phase = PHASES.find((one) => one === start);
  return phase && writer ? { phase, rank: Number(rank), writer, part: Number(part) } : undefined;
}

export function parseRecordName(name: string): { stem: string; pending: boolean } | undefined {
  const [, stem, pending] = /^(rank-\d+\.[\da-z]+)(\.pending)?\.json$/.exec(name) ?? [];
  return stem === undefined ? undefined : { stem, pending: pending !== undefined };
}

export function rankOfStem(stem: string): number {
  return Number.parseInt(stem.slice("rank-".length), 10);
}

/** Whether a file that a record names is that record's own, to be removed with it. */
export function belongsTo(stem: string, file: string): boolean {
  return file.startsWith(`${stem}.`);
}

export function isPointerName(name: string): boolean {
  return name.endsWith("-last.json");
}

/** Text cut down to what is safe in a file name anywhere. */
export function nameHint(text: string): string {
  return text.replace(/[^A-Za-z\d_]+/g, "_").slice(0, MAX_HINT_LENGTH) || "_";
}
