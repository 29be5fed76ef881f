import type { Warning } from "@diag/calls";
import type { Dump, Frame } from "./dump.ts";
import type { Testimony } from "./testimony.ts";

/** Far above the largest jobs, and below the dates and job ids that other files end in. */
export const MAX_WORLD_SIZE = 2 ** 20;

export interface RankDump {
  readonly rank: number;
  /** The file or worker that it came from. */
  readonly source: string;
  readonly dump: Dump;
}

/** Dumps that end before the newest ones begin, and how much earlier they end. */
export interface Era {
  readonly dumps: readonly RankDump[];
  readonly earlierByMs: number;
}

/** A dump that exists and cannot be read. */
export interface UnusableDump {
  readonly rank: number;
  /** Names the source and the cause. */
  readonly message: string;
}

/** Why a running rank gave no answer. */
export const SILENCES = ["gone", "frozen", "lock_held", "unreachable"] as const;
export type Silence = (typeof SILENCES)[number];

/** What only a running rank can show. */
export interface Observation {
  readonly silence?: Silence | undefined;
  /** Whether it recorded anything new while it was watched. */
  readonly moved?: boolean | undefined;
  /** The main thread's Python frames, innermost first. */
  readonly stack?: readonly Frame[] | undefined;
}

export interface Sighting {
  /** For how long the ranks that did not move are known to have stood still. */
  readonly stillForMs: number;
  readonly ranks: ReadonlyMap<number, Observation>;
}

/** All that was gathered about a job, before any reasoning. */
export interface Evidence {
  readonly dumps: readonly RankDump[];
  readonly unusable: readonly UnusableDump[];
  /** Files and folders that may hold dumps, and were not read. A warning says why. */
  readonly skippedPaths?: readonly string[] | undefined;
  readonly hosts: ReadonlyMap<number, string>;
  /** Given by the user or the store. Otherwise the dumps give a lower bound. */
  readonly worldSize?: number | undefined;
  /** For torchft, whose replicas each number their ranks from 0. */
  readonly replicaSize?: number | undefined;
  readonly sighting?: Sighting | undefined;
  readonly testimony?: Testimony | undefined;
  readonly warnings: readonly Warning[];
}
