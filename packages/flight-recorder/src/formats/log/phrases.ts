// The single lines that say something. They are matched by wording, which outlasts versions better than their places.
// Source: https://github.com/pytorch/pytorch/blob/main/torch/csrc/distributed/c10d/ProcessGroupNCCL.cpp
import type { ErrorKind, Fact, GroupName, Speaker } from "../../model/testimony.ts";

interface Phrase {
  /** Words of the line, by which it is found among millions. The shortest of all sets the speed. */
  readonly triggers: readonly string[];
  readonly pattern: RegExp;
  fact(found: readonly (string | undefined)[], text: string): Fact | undefined;
  /** Whom the line is about, where that is not its writer. */
  about?(found: readonly (string | undefined)[]): Partial<Speaker>;
}

const RANK_LIST = /\d+/g;
const numbersIn = (list = ""): number[] => Array.from(list.matchAll(RANK_LIST), Number);

export const PHRASES: readonly Phrase[] = [
  {
    triggers: ["Watchdog caught"],
    pattern:
      /\[Rank (\d+)\] Watchdog caught collective operation timeout: WorkNCCL\(SeqNum=(\d+), OpType=(\w+),(?: NumelIn=(\d+), NumelOut=(\d+),)? Timeout\(ms\)=(\d+)/,
    fact: ([groupRank, seq, operation = "", input, output, timeoutMs], text) => ({
      kind: "timeout",
      group: groupIn(text),
      ...{ groupRank: Number(groupRank), seq: Number(seq), operation, timeoutMs: Number(timeoutMs) },
      sizes: input === undefined ? undefined : [Number(input), Number(output)],
    }),
  },
  {
    triggers: ["ast enqueued"],
    pattern:
      /Rank (\d+)\].*?(?:(?:sequence id|work): (\d+),? (?:PG status: )?)?[Ll]ast enqueued (?:NCCL )?work: (-?\d+), last completed (?:NCCL )?work: (-?\d+)/,
    fact: ([groupRank, failedSeq, enqueued, completed], text) => ({
      kind: "progress",
      group: groupIn(text),
      ...{ groupRank: Number(groupRank), enqueued: Number(enqueued), completed: Number(completed) },
      failedSeq: failedSeq === undefined ? undefined : Number(failedSeq),
    }),
  },
  {
    triggers: ["monitoredBarrier"],
    pattern: /\[Rank (\d+)\]: Ranks? ([\d, ]+) failed to pass monitoredBarrier/,
    fact: ([groupRank, ranks]) => ({
      kind: "accusation",
      groupRank: Number(groupRank),
      groupRanks: numbersIn(ranks),
      operation: "monitored_barrier",
    }),
  },
  {
    // TORCH_NCCL_DESYNC_DEBUG=1
    triggers: ["but didn't join"],
    pattern: /\[([\d, ]+)\] finished collective #\d+, but didn't join collective #(\d+)/,
    fact: ([ranks, seq]) => ({
      kind: "accusation",
      groupRank: -1,
      groupRanks: numbersIn(ranks),
      operation: `collective #${seq}`,
    }),
  },
  {
    // Gloo's thread aborts, so there is no traceback.
    triggers: ["op.preamble"],
    pattern: /what\(\):.*op\.preamble\.length/,
    fact: () => ({ kind: "error", about: "unequal_messages", frames: [] }),
  },
  {
    // Source: https://github.com/pytorch/pytorch/blob/main/torch/csrc/distributed/c10d/ProcessGroupWrapper.cpp
    triggers: ["Detected mismatch"],
    pattern:
      /Detected mismatch between collectives on ranks\. Rank (\d+) is running.*?OpType=(\w+)(?:, TensorShape=(.*?), TensorDtypes=(.*?), TensorDeviceTypes)?/,
    fact: ([groupRank, operation = "", shapes = "", dtypes = ""]) => ({
      kind: "checked_call",
      groupRank: Number(groupRank),
      operation,
      shapes,
      dtypes,
    }),
  },
  {
    // The rank's own GPU has failed, and NCCL's watchdog is the first to notice.
    triggers: ["thread terminated with exception"],
    pattern: /^\[E.*watchdog thread terminated with exception: (?:CUDA|HIP) error/,
    fact: () => ({ kind: "error", about: "own", frames: [] }),
  },
  {
    // torch.multiprocessing.spawn
    triggers: ["terminated with signal"],
    pattern: /ProcessExitedException: process (\d+) terminated with signal (SIGKILL|SIGSEGV)/,
    fact: ([, signal]) => ({ kind: "exit", code: signal === "SIGKILL" ? -9 : -11, pid: 0, isRootCause: true }),
    about: ([localRank]) => ({ localRank: Number(localRank) }),
  },
  {
    triggers: ["closing signal", "Killing subprocess"],
    pattern: /Sending process (\d+) closing signal|Killing subprocess (\d+)/,
    fact: ([torchrun, deepspeed]) => ({ kind: "closing", pid: Number(torchrun ?? deepspeed) }),
  },
  {
    triggers: ["failed (exitcode"],
    pattern: /(?:[EW]\d{4} [\d:.]+ (\d+) .*)?failed \(exitcode: (-?\d+)\) local_rank: \d+ \(pid: (\d+)\)/,
    fact: ([launcher = "", code, pid]) => ({ kind: "ending", launcher, code: Number(code), pid: Number(pid) }),
  },
  { triggers: ["diag: nothing has moved"], pattern: /^diag: nothing has moved for /, fact: () => ({ kind: "stall" }) },
  { triggers: ["diag: the job has"], pattern: /^diag: the job has finished$/, fact: () => ({ kind: "finished" }) },
  { triggers: ["across cluster"], pattern: /\[repeated \d+x across cluster\]/, fact: () => ({ kind: "folded" }) },
  {
    triggers: ["NVRM: Xid", "oom-kill event", "oom_kill event", "Killed process", "srun: error"],
    pattern:
      /NVRM: Xid|Detected \d+ oom.kill event|[Oo]ut of memory: Killed process|srun: error: .*: (Out Of Memory|Segmentation fault)/,
    fact: () => ({ kind: "kernel" }),
  },
];

/** The group of `[PG ID 4 PG GUID 20(mesh_tp) Rank 1]`. Before 2.4 the number is each process's own, but for the world's 0. */
function groupIn(text: string): GroupName | undefined {
  const [, name, desc = ""] =
    /\[PG (?:ID \d+ PG GUID |(?=\w+ ?\()|(?=0 ))(\w+) ?(?:\(([^()]*)\) )?Rank /.exec(text) ?? [];
  return name === undefined ? undefined : { name, desc };
}

// The first that matches an exception's line says what it is about. Any other is the rank's own.
const ERROR_KINDS: readonly (readonly [ErrorKind, RegExp])[] = [
  [
    "stopped",
    /^KeyboardInterrupt|SignalException|ChildFailedError|ProcessExitedException|killed by signal: (Terminated|Interrupt|Hangup)/,
  ],
  [
    "timed_out",
    /Timed out waiting \d+ms for|Timed out after \d+ seconds waiting for clients|wait timeout after|monitoredBarrier|Watchdog caught|Application timeout caused pair closure/,
  ],
  // Python's own ConnectionResetError, as from a bucket, is not about the job's peers.
  [
    "peer_lost",
    /^(RuntimeError|[\w.]*Dist\w*Error).*Connection (closed|reset) by (remote )?peer|ncclRemoteError|remote process exited/,
  ],
  [
    "communication",
    /Dist(Backend|Network|Store)Error|[/[]gloo\/|gloo::|NCCL (error|communicator|Error)|nccl[A-Z]\w+Error|Detected mismatch between collectives|DDP expects same model|Rendezvous\w*Error|Socket Timeout|TCPStore|CheckpointException/,
  ],
];

export function errorKindOf(exception: string): ErrorKind {
  return ERROR_KINDS.find(([, pattern]) => pattern.test(exception))?.[0] ?? "own";
}

/** The time of a C++ or launcher's line, such as `[E1102 03:14:07.007`. Its fraction is not in step with its seconds. */
export function timeIn(text: string): number | undefined {
  const [, month, day, hours, minutes, seconds] = (/\b[EWI](\d\d?)(\d\d) (\d\d):(\d\d):(\d\d)/.exec(text) ?? []).map(
    Number,
  );
  return month === undefined ? undefined : Date.UTC(1970, month - 1, day, hours, minutes, seconds);
}
