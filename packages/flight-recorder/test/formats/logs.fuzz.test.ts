import { fuzzReader } from "@diag/testing";
import { expect, test } from "vitest";
import { analysisSchema, analyzeDumps, formatAnalysis, memorySource } from "../../src/core.ts";
import { CLOSED, dumpSignal, launcherEnd, pySpy, TIMED_OUT, traceback, watchdog } from "../support/log-texts.ts";
import { tracebackText } from "../support/stack-texts.ts";

const lines = (...all) => `${all.join("\n")}\n`;
const waiting = ["all_reduce (torch/distributed/distributed_c10d.py:3075)", "step (train.py:20)"];
const counts = (rank, count) => ({ rank, host: "n1", pid: 70 + rank, collective_counts: { AllReduce: count } });

const SAMPLES = {
  "a watchdog's log": watchdog(0) + watchdog(1) + dumpSignal(2, 210),
  "a crash under torchrun":
    traceback(0, CLOSED) +
    traceback(2, "KeyError: 'x'") +
    traceback(1, TIMED_OUT) +
    launcherEnd({ 0: 1, 1: -15, 2: 1 }),
  "a log of single lines, from several launchers": lines(
    "0: [rank0]: RuntimeError: [Rank 0]: Ranks 1, 2 failed to pass monitoredBarrier in 2000 ms",
    "[default1]:[0, 3] finished collective #4, but didn't join collective #5",
    "(Worker pid=41, ip=10.0.0.5) Detected mismatch between collectives on ranks. Rank 1 is running collective: CollectiveFingerPrint(SequenceNumber=3, OpType=ALLREDUCE, TensorShape=[4], TensorDtypes=Float, TensorDeviceTypes=cpu) [repeated 2x across cluster]",
    "[1,2]<stderr>:  what():  [enforce fail at pair.cc:456] op.preamble.length <= op.nbytes. 64 vs 32",
    "torch.multiprocessing.spawn.ProcessExitedException: process 1 terminated with signal SIGKILL",
    "srun: error: node7: task 3: Out Of Memory",
    "diag: nothing has moved for 60 s",
  ),
  "a file of stacks":
    pySpy(7, waiting).replace("train.py", "train.py [rank 0 on n1]") +
    pySpy(8, ["load (data.py:4)"]).replace("train.py", "train.py [rank 1 on n1]") +
    `[rank2]: ${tracebackText("barrier").trimEnd().replaceAll("\n", "\n[rank2]: ")}\n`,
  "the text of ncclras": lines(
    "#0-0 (3c7e91a05bd2f684) MISMATCH",
    "  Communicator ranks have different AllGather operation counts",
    "  15 ranks have launched up to operation 640",
    "  Rank 9 has launched up to operation 612 -- GPU 1 managed by process 4209 on node 10.0.0.5",
    "#1-0 (51aa) INCOMPLETE",
    "  Rank 3 in communicator -- GPU 3 managed by process 4203 on node 10.0.0.4",
  ),
  "the JSON of ncclras": JSON.stringify({
    communicators: [{ hash: "0x51", size: 3, ranks: [counts(0, 7), counts(1, 5)], missing_ranks: [counts(2, 0)] }],
  }),
};

test.each(Object.entries(SAMPLES))("%s, damaged, gives no all-clear and no crash", (_, sample) =>
  fuzzReader(sample, async (bytes) => {
    const analysis = analysisSchema.parse(
      JSON.parse(JSON.stringify(await analyzeDumps(memorySource("job.log", bytes)))),
    );
    expect(analysis.status).not.toBe("healthy");
    expect(formatAnalysis(analysis)).not.toMatch(/NaN|undefined/);
  }),
);
