export type Shape = readonly number[];

/** What a recorder entry says was called, apart from when and by whom. */
export interface RecordedOperation {
  /** The profiling name, such as "nccl:all_reduce" or "nccl:send 2->3". */
  readonly name: string;
  readonly isP2p: boolean;
  readonly inputSizes: readonly Shape[];
  readonly outputSizes: readonly Shape[];
  readonly inputDtypes: readonly string[];
  readonly outputDtypes: readonly string[];
}

export interface Operation extends RecordedOperation {
  readonly backend: string;
  /** The name without backend and peers, such as "all_reduce". */
  readonly verb: string;
  /** `batch_end` closes a coalesced batch, and carries its state. */
  readonly role: "collective" | "send" | "recv" | "batch_end";
  /** The other end of a send or receive, as a rank within the group. */
  readonly peer: number | undefined;
  /** Whether one member can finish only once all have joined. */
  readonly synchronises: boolean;
  /** Whether only the totals of all members' inputs and outputs must agree. */
  readonly exchanges: boolean;
  /** What all members must have in common. Empty where they may differ. */
  readonly sizeKey: string;
  readonly dtypeKey: string;
  /** Equal for operations that match. */
  readonly matchKey: string;
}

interface Rule {
  readonly verb: RegExp;
  readonly equal: "both" | "inputs" | "outputs" | "neither";
  readonly synchronises: boolean;
}

// Matched against the verb in lower case without underscores, which covers the vendors' spellings. The first wins.
const RULES: readonly Rule[] = [
  { verb: /^alltoall/, equal: "neither", synchronises: true },
  { verb: /^(allgather|reducescatter)v/, equal: "neither", synchronises: true },
  { verb: /barrier$/, equal: "neither", synchronises: true },
  { verb: /^(allreduce|allgather|reducescatter)/, equal: "both", synchronises: true },
  { verb: /^(gather|reduce|reduceoop|broadcast|broadcastoop)$/, equal: "inputs", synchronises: false },
  { verb: /^scatter$/, equal: "outputs", synchronises: false },
];
const UNKNOWN_RULE = { equal: "neither", synchronises: false } as const;

/** The entries of `FlightRecorderHook`, which repeat those of the backend beneath it. */
export const HOOK_BACKEND = "c10d";

/**
 * Whether PyTorch's hook records for this backend, in a buffer of its own. Its `pg_status` counts a group's operations
 * from 0, and it retires a batch of transfers at once, without learning whether it finishes.
 * Source: https://github.com/pytorch/pytorch/blob/main/torch/csrc/distributed/c10d/hooks/FlightRecorderHook.cpp
 */
export function isHooked(backend: string): boolean {
  return backend === "nccl2" || backend === "nccl-lazy";
}

/** Whether a backend runs on an accelerator, and so reports `completed`. The others only retire their entries. */
export function runsOnDevice(backend: string): boolean {
  return !["gloo", "mpi", HOOK_BACKEND].includes(backend);
}

export function describeOperation(recorded: RecordedOperation): Operation {
  const [, backend = "", verb = "", peer] = /^(?:([^:]*):)?(\S*)(?: \d+ ?(?:->|<-) ?(\d+))?/.exec(recorded.name) ?? [];
  const plainVerb = verb.toLowerCase().replaceAll("_", "");
  const rule = RULES.find((candidate) => candidate.verb.test(plainVerb)) ?? UNKNOWN_RULE;
  const role = roleOf(recorded, verb);
  const exchanges = plainVerb.startsWith("alltoall");
  const isTransfer = role === "send" || role === "recv";
  const sizeKey = isTransfer ? transferSizeKey(recorded) : collectiveSizeKey(recorded, rule.equal);
  const hasDtype = isTransfer || exchanges || rule.equal !== "neither";
  const dtypes = rule.equal === "outputs" || recorded.inputDtypes.length === 0 ? "outputDtypes" : "inputDtypes";
  const dtypeKey = hasDtype ? [...new Set(recorded[dtypes])].sort().join(", ") : "";
  return {
    ...recorded,
    backend,
    verb,
    role,
    peer: peer === undefined ? undefined : Number(peer),
    synchronises: rule.synchronises,
    exchanges,
    sizeKey,
    dtypeKey,
    matchKey: `${verb}|${sizeKey}|${dtypeKey}`,
  };
}

/** The members of a coalesced batch as one operation on all their tensors. */
export function mergeOperations(first: Operation, rest: readonly Operation[]): Operation {
  const all = [first, ...rest];
  return describeOperation({
    name: first.name,
    isP2p: first.isP2p,
    inputSizes: all.flatMap((operation) => operation.inputSizes),
    outputSizes: all.flatMap((operation) => operation.outputSizes),
    inputDtypes: all.flatMap((operation) => operation.inputDtypes),
    outputDtypes: all.flatMap((operation) => operation.outputDtypes),
  });
}

export function elementCount(shapes: readonly Shape[]): number {
  return shapes.reduce((sum, shape) => sum + shape.reduce((product, size) => product * size, 1), 0);
}

function roleOf(recorded: RecordedOperation, verb: string): Operation["role"] {
  if (/^(coalesced|[A-Z_]+_coalesced)$/.test(verb) && recorded.inputSizes.length === 0) return "batch_end";
  if (/^i?send/.test(verb)) return "send";
  return /^i?recv/.test(verb) ? "recv" : "collective";
}

// Backends move flat buffers, so shapes with equal element counts match.
function counts(shapes: readonly Shape[]): number[] {
  return shapes.map((shape) => elementCount([shape]));
}

function transferSizeKey({ inputSizes, outputSizes }: RecordedOperation): string {
  return counts(inputSizes.length > 0 ? inputSizes : outputSizes).join();
}

function collectiveSizeKey({ inputSizes, outputSizes }: RecordedOperation, equal: Rule["equal"]): string {
  if (equal === "neither") return "";
  const [inputs, outputs] = [counts(inputSizes), counts(outputSizes)];
  // An uneven all_gather lists every member's size among its outputs, and an uneven reduce_scatter among its inputs.
  const isUneven = (many: number[], one: number[]): boolean => one.length === 1 && new Set(many).size > 1;
  if (equal === "outputs" || isUneven(outputs, inputs)) return outputs.join();
  return equal === "inputs" || isUneven(inputs, outputs) ? inputs.join() : `${inputs}>${outputs}`;
}
