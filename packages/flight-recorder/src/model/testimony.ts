// What logs, stacks and RAS reports say. A statement is one line or block, and an account is all that is said of a rank.
import type { Frame } from "./dump.ts";

export interface Quote {
  readonly path: string;
  /** From 1. */
  readonly line: number;
  readonly text: string;
}

/** What a line's prefixes and its file's path say of who wrote it. */
export interface Speaker {
  readonly rank?: number | undefined;
  /** Whether PyTorch's own prefix gave the rank. */
  readonly isPrefixed?: boolean | undefined;
  readonly localRank?: number | undefined;
  /** Tells apart the writers that share a file, such as srun's tasks. */
  readonly node: string;
  readonly host?: string | undefined;
}

export interface GroupName {
  readonly name: string;
  readonly desc: string;
}

export interface Timeout {
  readonly kind: "timeout";
  readonly group?: GroupName | undefined;
  readonly groupRank: number;
  readonly seq: number;
  /** Such as "ALLREDUCE". */
  readonly operation: string;
  readonly sizes: readonly [input: number, output: number] | undefined;
  readonly timeoutMs: number;
}

interface Progress {
  readonly kind: "progress";
  readonly group: GroupName | undefined;
  readonly groupRank: number;
  readonly enqueued: number;
  readonly completed: number;
  /** Set on the line that follows a timeout, and so names its group. */
  readonly failedSeq?: number | undefined;
}

/** `own` is about the rank's own work. The others are what a fault elsewhere does to it. */
export type ErrorKind = "own" | "timed_out" | "peer_lost" | "unequal_messages" | "communication" | "stopped";

interface RaisedError {
  readonly kind: "error";
  readonly about: ErrorKind;
  /** Innermost first. */
  readonly frames: readonly Frame[];
}

interface Exit {
  readonly kind: "exit";
  /** Negative for a signal. */
  readonly code: number;
  readonly pid: number;
  readonly isRootCause: boolean;
}

interface Stack {
  readonly kind: "stack";
  readonly frames: readonly Frame[];
  readonly pid?: number | undefined;
}

/** A monitored barrier or a desync report names the members that did not come. */
interface Accusation {
  readonly kind: "accusation";
  readonly groupRanks: readonly number[];
  /** The accuser's own. */
  readonly groupRank: number;
  readonly operation: string;
}

/** A rank's own call, which `TORCH_DISTRIBUTED_DEBUG=DETAIL` has found to differ from a peer's. */
interface CheckedCall {
  readonly kind: "checked_call";
  readonly groupRank: number;
  readonly operation: string;
  readonly shapes: string;
  readonly dtypes: string;
}

/** One process in one of NCCL's communicators. */
interface Launches {
  readonly kind: "launches";
  readonly communicator: string;
  readonly size: number;
  readonly groupRank: number;
  /** The node and the pid. */
  readonly process: string;
  readonly standing: "behind" | "level" | "missing";
}

export type Fact =
  | Timeout
  | Progress
  | RaisedError
  | Exit
  | Stack
  | Accusation
  | CheckedCall
  | Launches
  /** The launcher stops a process. */
  | { readonly kind: "closing"; readonly pid: number }
  /** The launcher has seen the first exit of an attempt. */
  | { readonly kind: "ending"; readonly launcher: string; readonly code: number; readonly pid: number }
  /** Lines like this one were left out. */
  | { readonly kind: "folded" }
  /** The kernel's word on a host: an Xid, or an out-of-memory kill. */
  | { readonly kind: "kernel" }
  /** `diag flight run` has seen the job stand still. */
  | { readonly kind: "stall" }
  /** `diag flight run` has seen its launcher exit with 0. */
  | { readonly kind: "finished" };

export type Statement<Said extends Fact = Fact> = Said & {
  readonly speaker: Speaker;
  readonly quote: Quote;
  /** Since the year began, by the writer's local clock. */
  readonly atMs?: number | undefined;
};

/** One file that is no dump. */
export interface LogFile {
  readonly path: string;
  readonly modifiedMs: number | undefined;
  readonly lineCount: number;
  readonly endsMidLine?: boolean;
  readonly statements: readonly Statement[];
  /** Why some of it was not read. */
  readonly damage: string | undefined;
}

export interface Account {
  readonly timeouts: Statement<Timeout>[];
  readonly progress: Statement<Progress>[];
  readonly launches: Statement<Launches>[];
  error?: Statement<RaisedError>;
  exit?: Statement<Exit> & { readonly isByLauncher: boolean };
  stack?: Statement<Stack>;
  checkedCall?: Statement<CheckedCall>;
  host?: string | undefined;
}

/** One attempt at a job, as its logs tell it. */
export interface Testimony {
  readonly accounts: ReadonlyMap<number, Account>;
  readonly accusations: readonly Statement<Accusation>[];
  /** Errors, timeouts and stacks whose rank nothing tells, and the kernel's lines. */
  readonly unplaced: readonly Statement[];
  readonly leastWorldSize: number;
  /** False where ranks within a group or a node had to stand in for global ones. */
  readonly hasGlobalRanks: boolean;
  /** False where lines were folded or a file was cut, so that a rank's silence says nothing. */
  readonly isWhole: boolean;
  /** Whether the job is known to have stood still when its stacks were taken. */
  readonly hasStalled: boolean;
  readonly hasFinished: boolean;
  readonly paths: readonly string[];
}

/** torchrun --log-dir writes RUN/attempt_0/LOCAL_RANK/stderr.log. */
export function attemptFolderOf(path: string): { run: string; number: number } | undefined {
  const [, run, number] = /^(.*?)\/?attempt_(\d+)\/\d+\/[^/]+$/.exec(path) ?? [];
  return run === undefined ? undefined : { run, number: Number(number) };
}

export function isDefaultGroupName(group: GroupName | undefined): boolean {
  return group?.desc === "default_pg" || group?.name === "0";
}

/** Whether the logs show the rank held up by others. */
export function isVictim({ timeouts, error }: Account): boolean {
  return timeouts.length > 0 || (error !== undefined && error.about !== "own" && error.about !== "stopped");
}

/** Whether it waited until its time ran out, which a lost connection does not show. */
export function hasTimedOut({ timeouts, error }: Account): boolean {
  return timeouts.length > 0 || error?.about === "timed_out";
}

export function formatQuote({ path, line, text }: Quote): string {
  return `${path}:${line}: ${text}`;
}
