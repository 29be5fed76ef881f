import type { Warning } from "@diag/calls";
import { count, listSome } from "@diag/terminal";
import type { Aligned } from "../analyse/align/align-bundle.ts";
import type { Subject } from "../analyse/faults/subject.ts";
import type { Measurement } from "../analyse/numerics/measure.ts";
import type { Setup } from "../model/comparison.ts";
import type { Candidate } from "../model/diagnosis.ts";
import type { Predicate } from "../model/options/predicate.ts";
import type { Pair } from "../model/pair.ts";
import type { Reason, ReplicaCheck, SideResult, TensorResult } from "../model/tensor-result.ts";
import type { Work } from "../model/work.ts";

/** Two aligned tensors, and what has been measured of them. */
export interface ComparedPair {
  readonly aligned: Aligned;
  readonly sides: Pair<SideResult>;
  /** Absent where the shapes differ. */
  readonly measured: Measurement | undefined;
  /** For integers: how many differ. */
  readonly mismatches: number | undefined;
  readonly withinThreshold: boolean | undefined;
  readonly predicate: Predicate;
  /** The relative difference that most tokens must keep to, if they are judged. */
  readonly tokenLimit: number | undefined;
  readonly replicaChecks: readonly ReplicaCheck[];
  readonly distribution: TensorResult["distribution"];
  /** Whether the user has set no limit. */
  readonly weighsErrors: boolean;
  /** For a checkpoint's weight: the most that storing it in another way could move it. */
  readonly castError: number | undefined;
}

export type Failure = Partial<TensorResult> & { readonly reason: Reason; readonly message: string };

/** Says why a tensor fails, if it does. One that reads the values again gives its answer as work. */
export type Check = (pair: ComparedPair) => Failure | undefined | Work<Failure | undefined>;

export interface FailedPair {
  readonly aligned: Aligned;
  readonly measured: Measurement | undefined;
  readonly result: TensorResult;
}

/** A diagnosis that leaves nothing to search for. */
export type Fact = (failed: FailedPair) => Candidate[] | Work<Candidate[]>;

/** Guesses at one kind of fault, and measures what undoing it would leave. */
export type Search = (subject: Subject) => Work<Candidate[]>;

export interface FinishedRun {
  readonly setup: Setup;
  readonly tensors: readonly TensorResult[];
  /** False for a part made with `shard`. */
  readonly isWhole: boolean;
  label(tensor: TensorResult): string;
}

/** The doubts of one kind about a whole comparison. */
export type Doubt = (run: FinishedRun) => Warning[];

/** One warning about all the tensors that match, if any do. */
export function warnAbout(
  { tensors, label }: FinishedRun,
  code: string,
  matches: (tensor: TensorResult) => boolean,
  say: (amount: string, names: string) => string,
): Warning[] {
  const found = tensors.filter(matches);
  return found.length === 0 ? [] : [{ code, message: say(count(found.length, "tensor"), listSome(found.map(label))) }];
}
