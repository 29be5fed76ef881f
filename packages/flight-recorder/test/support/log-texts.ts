// Lines as PyTorch 2.14 and torchrun word them.
export const TIMED_OUT =
  "RuntimeError: [gloo/transport/tcp/unbound_buffer.cc:78] Timed out waiting 4000ms for recv operation to complete";
export const CLOSED = "RuntimeError: [gloo/transport/tcp/pair.cc:561] Connection closed by peer [127.0.0.1]:34952";

const asRank = (rank, gap, lines) =>
  lines.map((line) => `${rank === undefined ? "" : `[rank${rank}]:${gap}`}${line}\n`).join("");
const cpp = (rank, texts) =>
  asRank(
    rank,
    "",
    texts.map((text) => `[E1102 03:14:07.007313778 ProcessGroupNCCL.cpp:685] ${text}`),
  );

export const traceback = (rank, exception) =>
  asRank(rank, " ", [
    "Traceback (most recent call last):",
    '  File "/srv/train.py", line 30, in <module>',
    "    step()",
    '  File "/srv/train.py", line 14, in step',
    "    loss.backward()",
    exception,
  ]);

export const watchdog = (
  rank,
  { group = "0(default_pg)", groupRank = rank, operation = "ALLREDUCE", seq = 211, size = 64 } = {},
) =>
  cpp(rank, [
    `[Rank ${groupRank}] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=${seq}, OpType=${operation}, NumelIn=${size}, NumelOut=${size}, Timeout(ms)=600000) ran for 600015 milliseconds before timing out.`,
    `[PG ID 1 PG GUID ${group} Rank ${groupRank}]  failure detected by watchdog at work sequence id: ${seq} PG status: last enqueued work: ${seq}, last completed work: ${seq - 1}`,
  ]);

export const dumpSignal = (rank, enqueued, completed = enqueued) =>
  cpp(rank, [
    `[PG ID 0 PG GUID 0(default_pg) Rank ${rank}] Received a dump signal due to a collective timeout from  rank 0 and we will try our best to dump the debug info. Last enqueued NCCL work: ${enqueued}, last completed NCCL work: ${completed}.`,
  ]);

/** `exits` gives each rank's exit code. All but the `first` get the launcher's closing signal. */
export function launcherEnd(exits, { first = 0, host = "node7", launcher = 41, isFinal = true } = {}) {
  const log = (level, text) =>
    `${level}1102 03:15:41.118000 ${launcher} torch/distributed/elastic/multiprocessing/api.py:900] ${text}`;
  const others = Object.keys(exits)
    .map(Number)
    .filter((rank) => rank !== first);
  const block = (rank) => [
    `  host      : ${host}`,
    `  rank      : ${rank} (local_rank: ${rank % 3})`,
    `  exitcode  : ${exits[rank]} (pid: ${800 + rank})`,
  ];
  const summary = [
    "Failures:",
    ...others.flatMap(block),
    "Root Cause (first observed failure):",
    ...block(first),
    "======",
  ];
  return asRank(undefined, "", [
    ...others.map((rank) => log("W", `Sending process ${800 + rank} closing signal SIGTERM`)),
    log("E", `failed (exitcode: ${exits[first]}) local_rank: ${first % 3} (pid: ${800 + first}) of binary: python`),
    ...(isFinal ? summary : []),
  ]);
}

export const pySpy = (pid, frames) =>
  `Process ${pid}: python train.py\nPython v3.13.1 (/usr/bin/python3)\n\nThread ${pid} (idle): "MainThread"\n${frames.map((frame) => `    ${frame}\n`).join("")}`;
