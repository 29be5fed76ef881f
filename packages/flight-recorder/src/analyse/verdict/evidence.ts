// The entries behind a finding, as data and as sentences.
import { distinctAscending } from "@diag/stats";
import type { Finding, OperationSummary } from "../../model/analysis-schema.ts";
import type { Cause } from "../../model/causes.ts";
import { callAt, type EntryRef, type Frame, seqAt } from "../../model/dump.ts";
import { formatFrame, userFrame } from "../../model/frames.ts";
import type { Job, Rank } from "../../model/job.ts";
import { agree, capitalize, nameOperation, nameRanks, nameTensors } from "../../model/wording.ts";
import { type Mismatch, ranksIn } from "../states/mismatches.ts";
import { SILENCE_PHRASES } from "./explanations.ts";

// The sentences fit one screen. The JSON has all sides and culprits.
const MAX_DESCRIBED_SIDES = 4;
const MAX_DESCRIBED_CULPRITS = 2;

/** `operation` stands in for the entry's own where that is one member of a batch. */
export function summariseOperation(
  { dump, index }: EntryRef,
  operation = callAt(dump, index).operation,
): OperationSummary {
  const { groupName, groupDesc, frames } = callAt(dump, index);
  return {
    name: operation.name,
    group: { name: groupName, desc: groupDesc },
    collectiveSeqId: operation.role === "collective" ? seqAt(dump, index) : null,
    inputSizes: operation.inputSizes.map((shape) => [...shape]),
    outputSizes: operation.outputSizes.map((shape) => [...shape]),
    dtypes: [...(operation.inputDtypes.length > 0 ? operation.inputDtypes : operation.outputDtypes)],
    frame: userFrame(frames) ?? null,
  };
}

export function summariseSides(mismatch: Mismatch | undefined): Finding["sides"] {
  return (mismatch?.sides ?? []).flatMap((votes) =>
    votes.slice(0, 1).map(({ lane, index, operation }) => ({
      ranks: distinctAscending(ranksIn(votes)),
      operation: summariseOperation({ dump: lane.dump, index }, operation),
    })),
  );
}

export function describeSides(sides: Finding["sides"], mismatch: Mismatch): string[] {
  const lines = sides.slice(0, MAX_DESCRIBED_SIDES).map(({ ranks, operation }) => {
    const { name, inputSizes, outputSizes, dtypes } = operation;
    const [inputs, outputs] = [nameTensors(inputSizes, dtypes), nameTensors(outputSizes, dtypes)];
    const into = inputs === outputs || outputSizes.length === 0 ? "" : ` into ${nameTensors(outputSizes, [])}`;
    return `${capitalize(nameRanks(ranks))} ${agree(ranks, "has", "have")} ${name} on ${inputSizes.length === 0 ? outputs : inputs + into}${calledAt(operation)}.`;
  });
  if (mismatch.cause === "size_mismatch" && mismatch.sides[0]?.[0]?.operation.exchanges) {
    lines.push("In all, the members send another number of elements than they expect to receive.");
  }
  if (mismatch.cause !== "op_mismatch" && new Set(sides.map(({ operation }) => calledAt(operation))).size > 1)
    lines.push("The calls come from different lines, so a rank has probably skipped a collective, or made one more.");
  if (!mismatch.blocks) lines.push("The operation finished all the same, so the job went on with wrong data.");
  return lines;
}

export function describeCulprits(job: Job, cause: Cause, culprits: Finding["culprits"]): string[] {
  const did = cause === "order_deadlock" ? "waits in" : cause === "gpu_fault" ? "is still in" : "last issued";
  return culprits.slice(0, MAX_DESCRIBED_CULPRITS).flatMap(({ rank, lastOperation, currentFrame }) => {
    const silence = job.ranks[rank]?.observation?.silence;
    return [
      `Rank ${rank} ${lastOperation ? `${did} ${describeOperation(lastOperation)}` : whyNoEntry(job.ranks[rank])}.`,
      ...(currentFrame ? [`Rank ${rank} is now in ${formatFrame(currentFrame)}.`] : []),
      ...(silence ? [`Rank ${rank} ${SILENCE_PHRASES[silence]}.`] : []),
    ];
  });
}

export function describePeers(cause: Cause, operation: OperationSummary | null, currentFrame: Frame | null): string[] {
  if (cause === "gpu_fault") return ["Its peers have finished or begun that operation, so it waits for none of them."];
  const now = currentFrame && formatFrame(currentFrame);
  if (!operation) return now ? [`The peers are now in ${now}.`] : [];
  return [`The peers wait in ${describeOperation(operation)}${now ? `, at ${now}` : ""}.`];
}

function whyNoEntry(rank: Rank | undefined): string {
  if (!rank?.recordings.length) return "has no dump";
  return rank.recordings.every(({ dump }) => dump.complete) ? "has nothing unfinished" : "has only a part of its dump";
}

function calledAt({ frame }: OperationSummary): string {
  return frame ? `, called from ${formatFrame(frame)}` : "";
}

function describeOperation(operation: OperationSummary): string {
  return nameOperation(operation.name, operation.collectiveSeqId, operation.group) + calledAt(operation);
}
