import type { ServerResponse } from "node:http";
import { describe, expect, test, vi } from "vitest";
import { diagnoseJob } from "../../src/index.ts";
import { askWorkers } from "../../src/node/live/ask-workers.ts";
import { JobConnection } from "../../src/node/live/job-connection.ts";
import { finished, makeDump, makeJob, range, stragglerJob } from "../support/dumps.ts";
import { toJson } from "../support/encode-dump.ts";
import { NEVER, startStore, startWorker } from "../support/mock-job.ts";
import { PY_SPY_TEXT, tracebackText } from "../support/stack-texts.ts";
import { serve, startStuckWorkers, untilTestEnds } from "../support/until-test-ends.ts";

const urlsOf = (workers) => workers.map(({ url }) => url);
const diagnose = (workers) => diagnoseJob({ workers: urlsOf(workers), observeMs: 50 });
const connect = (workers) => {
  const connection = new JobConnection({ workers: urlsOf(workers) }, "test");
  return (handler: string, timeoutMs = 300) => askWorkers(connection, {}, handler, { timeoutMs });
};

test("an NCCL job is found through MASTER_ADDR, with its host names mapped", async () => {
  const workers = await startStuckWorkers();
  const store = await untilTestEnds(startStore(workers.map(({ port }) => `http://localhost:${port}`)));
  vi.stubEnv("MASTER_ADDR", "127.0.0.1").stubEnv("MASTER_PORT", String(store.port));
  const analysis = await diagnoseJob({ hostMap: { localhost: "127.0.0.1" }, observeMs: 50 }).finally(() =>
    vi.unstubAllEnvs(),
  );
  expect(analysis.live.progress).toBe("stuck");
  expect(analysis.findings).toMatchObject([
    {
      cause: "not_issued",
      culprits: [{ rank: 1, host: "localhost", currentFrame: { name: "next_batch" } }],
      peerFrame: { name: "step" },
    },
  ]);
});

test("silent ranks are told apart", async () => {
  const silences = [{}, { dump_traceback: NEVER, pyspy_dump: PY_SPY_TEXT }, { ping: NEVER, fr_trace_json: NEVER }, {}];
  const workers = await startStuckWorkers((rank) => silences[rank], 4);
  await workers[3].stop();
  const { live, findings } = await diagnose(workers);
  expect(live.silentRanks).toEqual([
    { reason: "gone", ranks: [3] },
    { reason: "frozen", ranks: [2] },
    { reason: "lock_held", ranks: [1] },
  ]);
  expect(findings).toMatchObject([
    { cause: "not_issued", culprits: [{ currentFrame: { name: "tokenize" } }] },
    { cause: "unresponsive", culpritRanks: [2] },
  ]);
  expect(workers[2].requests).not.toContain("dump_traceback");
});

test.each(["nccl", "gloo"])("on %s, the addresses of an earlier, larger attempt accuse nobody", async (backend) => {
  const dumps = stragglerJob(3, 1, { backend });
  const workers = await startStuckWorkers(
    (rank) => ({ dump_nccl_trace_json: toJson((dumps[rank] ?? dumps[0]).data) }),
    5,
  );
  for (const worker of workers.slice(3)) await worker.stop();
  expect(await diagnose(workers)).toMatchObject({
    worldSize: 3,
    culpritRanks: [1],
    suspectRanks: [],
    warnings: [{ code: "stale_store_keys" }],
  });
});

describe("nccl2", () => {
  // As its hook writes them: no finished entries, and operations counted from 0.
  const startHooked = (unfinished) =>
    Promise.all(
      unfinished.map((entries) => {
        const status = { 0: [entries.length > 0 ? 3 : 2, 2] };
        const dump = toJson(makeDump({ backend: "nccl2", groups: { 0: range(3) }, status }, entries));
        const fr_trace_json = (response) =>
          response.end(response.req.url.endsWith("backend=nccl2") ? dump : '{"version":"2.10"}');
        return untilTestEnds(startWorker({ fr_trace_json }));
      }),
    );
  const waits = [{ seq: 4, record_id: 3, op_id: 3, done: false }];

  test("is asked for its own buffer, whose status counts from 0", async () => {
    const workers = await startHooked([waits, [], waits]);
    const { findings, suspectRanks } = await diagnose(workers);
    expect([findings, suspectRanks]).toMatchObject([
      [{ cause: "not_issued", culpritRanks: [1], collectiveSeqId: 4 }],
      [],
    ]);
    const page = await fetch(`${await serve({ workers: urlsOf(workers) })}/fr_trace_nccl`);
    expect(await page.text()).toContain("nccl2:all_reduce");
  });

  test("retires a batch of transfers at once, so those are no wait", async () => {
    const sent = (peer) => [{ op: `send 0->${peer}`, record_id: 3, done: false, retired: true }];
    const workers = await startHooked([sent(1), [], []]);
    expect((await diagnose(workers)).culpritRanks).toEqual([]);
  });
});

test("a job that moves is healthy, whatever each snapshot looks like", async () => {
  let step = 0;
  const workers = await startStuckWorkers((rank) => ({
    dump_nccl_trace_json: (response) =>
      response.end(toJson(makeDump({ groups: { 0: range(3) } }, [{ seq: ++step, record_id: step, done: rank === 1 }]))),
  }));
  expect(await diagnose(workers)).toMatchObject({
    status: "healthy",
    live: { progress: "moving", movingRanks: [0, 1, 2] },
  });
  expect(workers.flatMap(({ requests }) => requests)).not.toContain("dump_traceback");
});

test("a job that moves is not healthy while a rank is unheard", async () => {
  let step = 0;
  const workers = await startStuckWorkers(() => ({
    dump_nccl_trace_json: (response) =>
      response.end(toJson(makeDump({ groups: { 0: range(3) } }, [{ seq: ++step, record_id: step }]))),
  }));
  await workers[2].stop();
  expect(await diagnose(workers)).toMatchObject({
    status: "undecided",
    suspectRanks: [2],
    live: { progress: "moving" },
  });
});

test.each([
  ["save", { status: "healthy" }],
  ["load", { status: "undecided", suspectRanks: [1], openQuestions: [{ code: "no_progress" }] }],
])("a still job whose ranks are in save, %s and save", async (name, verdict) => {
  const dumps = makeJob(range(3).map(() => finished(3)));
  const workers = await startStuckWorkers((rank) => ({
    dump_nccl_trace_json: toJson(dumps[rank].data),
    dump_traceback: tracebackText(rank === 1 ? name : "save", "train.py"),
  }));
  expect(await diagnose(workers)).toMatchObject(verdict);
});

test("a rank whose dump comes too slowly has still given a sign of life", async () => {
  const workers = await startStuckWorkers((rank) => (rank === 1 ? { fr_trace_json: NEVER, dump_traceback: "" } : {}));
  expect(await diagnoseJob({ workers: urlsOf(workers), observeMs: 50, timeoutMs: 100 })).toMatchObject({
    culpritRanks: [],
    suspectRanks: [1],
  });
});

test("a stall of our own makes no rank silent", async () => {
  // Each stall outlasts the limit of the request that it holds up, whose answer then takes a few turns more.
  const afterStall = (body: string, stallMs: number) => (response) => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, stallMs);
    setTimeout(() => response.end(body), 20);
  };
  const worker = await untilTestEnds(
    startWorker({ ping: afterStall("pong", 1400), dump_traceback: afterStall("stack", 500) }),
  );
  expect(await connect([worker])("dump_traceback")).toMatchObject([{ problem: undefined, text: "stack" }]);
});

test("a pause that the job has come through before is not yet a hang", async () => {
  const everyMinute = range(4).map((step) => ({
    time_created_ns: BigInt(Date.now() + (step - 3) * 60_000) * 1_000_000n,
    done: step < 3,
  }));
  const dumps = makeJob([everyMinute, everyMinute.slice(0, 3), everyMinute]);
  const workers = await startStuckWorkers((rank) => ({ dump_nccl_trace_json: toJson(dumps[rank].data) }));
  expect(await diagnose(workers)).toMatchObject({
    status: "undecided",
    suspectRanks: [1],
    openQuestions: [{ code: "too_early" }],
  });
});

test("a rank gets no second request for the lock until it has answered the first", async () => {
  const held: ServerResponse[] = [];
  const worker = await untilTestEnds(
    startWorker({ dump_traceback: (response) => held.push(response), torch_profile: "{}" }),
  );
  const [ask, askElsewhere] = [connect([worker]), connect([worker])];
  const replies = await Promise.all([ask("dump_traceback"), askElsewhere("dump_traceback")]);
  replies.push(await ask("torch_profile"), await ask("registered_from_python"));
  expect(replies.flat().map(({ problem }) => problem)).toEqual(["lock_held", "lock_held", "lock_held", "lock_held"]);
  expect(worker.requests.filter((request) => /traceback|profile|python/.test(request))).toEqual(["dump_traceback"]);
  held[0].end("late");
  await expect.poll(async () => (await ask("torch_profile"))[0].status).toBe(200);
});

test("redirects, floods and slow handlers each fail alone", async () => {
  const target = await untilTestEnds(startWorker({}));
  const handlers = [
    (response) => response.writeHead(307, { location: `${target.url}/handler/ping` }).end(),
    (response) => response.writeHead(200, { "content-length": 2 ** 30 }).write("x"),
    NEVER,
    "{}",
  ];
  const workers = await Promise.all(
    handlers.map((handler) => untilTestEnds(startWorker({ wait_counter_values: handler }))),
  );
  const replies = await connect(workers)("wait_counter_values", 1000);
  expect(replies.map(({ problem }) => problem)).toEqual(["failed", "too_large", "timeout", undefined]);
  expect(target.requests).toEqual([]);
});

test("a fan-out holds a bounded number of sockets", async () => {
  let [open, most] = [0, 0];
  const slow = (response) => {
    most = Math.max(most, ++open);
    setTimeout(() => response.end(String(open--)), 100);
  };
  const worker = await untilTestEnds(startWorker({ wait_counter_values: slow }));
  const replies = await connect(range(700).map(() => worker))("wait_counter_values", 30_000);
  expect(replies.filter(({ status }) => status === 200)).toHaveLength(700);
  expect(most).toBeLessThanOrEqual(256);
});

test("a large job is asked for the stacks of only a few ranks", async () => {
  const [waiting, idle] = await Promise.all(
    stragglerJob(2, 1, { groups: { 0: range(600) } }).map(({ data }) =>
      untilTestEnds(startWorker({ dump_nccl_trace_json: toJson(data), dump_traceback: "" })),
    ),
  );
  expect((await diagnose(range(600).map((rank) => (rank === 333 ? idle : waiting)))).culpritRanks).toEqual([333]);
  expect(idle.requests).toContain("dump_traceback");
  expect(waiting.requests.filter((request) => request === "dump_traceback").length).toBeLessThan(100);
});

test("a job of which nobody answers is an error", async () => {
  const worker = await startWorker({});
  await worker.stop();
  await expect(diagnose([worker])).rejects.toMatchObject({
    code: "no_worker_answered",
    message: expect.stringContaining(worker.url),
  });
});
