import { compilePattern } from "../model/options/python-regex.ts";
import type { TensorResult } from "../model/tensor-result.ts";

/** Python regular expressions, each to match a whole name. */
export interface AllowedNames {
  /** Default: any, except a weight that a checkpoint lacks, and a tensor whose ranks could not be joined. */
  readonly allowSkipped?: string | undefined;
  /** Default: none. */
  readonly allowFailed?: string | undefined;
}

type Outcome = Pick<TensorResult, "name" | "status" | "reason" | "required" | "numel">;

/**
 * The verdict on a whole run: 1 if nothing passed, anything errored, or a name failed or was skipped without
 * being allowed to. Else 0.
 *
 * @example
 * process.exitCode = exitCodeFor(comparison.tensors, { allowFailed: "grad__.*" });
 */
export function exitCodeFor(tensors: readonly Outcome[], allowed: AllowedNames = {}): 0 | 1 {
  return objections(tensors, allowed).length === 0 && anyPassed(tensors) ? 0 : 1;
}

/** Tensors without elements pass, but show nothing. */
export function anyPassed(tensors: readonly Outcome[]): boolean {
  return tensors.some(({ status, numel }) => status === "passed" && numel !== 0);
}

/** The tensors that make a run fail. */
export function objections<T extends Outcome>(tensors: readonly T[], { allowSkipped, allowFailed }: AllowedNames): T[] {
  const maySkip = allowSkipped === undefined ? undefined : compilePattern(allowSkipped, "allowed skips").whole;
  const mayFail = allowFailed === undefined ? undefined : compilePattern(allowFailed, "allowed failures").whole;
  return tensors.filter(({ name, status, reason, required }) => {
    if (status === "skipped") return maySkip ? !maySkip.test(name) : required || reason === "ranks_not_joined";
    return status === "failed" || reason === "unreadable" ? !mayFail?.test(name) : status === "errored";
  });
}
