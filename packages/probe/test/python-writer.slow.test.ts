import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { describeWith, programPath, sharedPath } from "@diag/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { checkRun, encodeRun, readStep } from "../src/index.ts";
import { folderWithWriter, logValues, python } from "./python.ts";
import { fixture, itemsOf, pixelsOf } from "./tensors.ts";

describeWith(["python3"], "the Python writer without torch or NumPy", () => {
  test("records plain values and categories at its interval, and flushes at exit", async () => {
    const { run, printed } = await python(
      "python3",
      `probe = Probe("run", interval=2, name_prefix="../it er")
for step in range(3):
    probe.register({"plain": {1: (None, float("nan"), 2**70, "雪")}, "seen": ProbeData([1, 1.0, True, "a"], view_distribute=True)}, "P")
    probe.end_step(step)
probe.end_pass("test", 2, last=True)
print(json.dumps([name for name in ("torch", "numpy") if name in sys.modules]))`,
    );
    const step = await readStep(run, 2);
    expect([printed, logValues(step).P_plain]).toEqual([[], { 1: [null, "NaN", "1180591620717411303424", "雪"] }]);
    expect(step.keys[1].entries[0]).toMatchObject({
      counts: [
        ["1", 6],
        ["a", 2],
      ],
      totals: [
        ["1", 9],
        ["a", 3],
      ],
    });
    expect([readdirSync(run), readdirSync(join(run, "test"))]).toEqual([
      ["numbers", "probe-run.json", "test"],
      ["_it_er-last.json"],
    ]);
  });

  test("a log goes on over flushes and files, and loses nothing", async () => {
    const { run } = await python(
      "python3",
      `probe = Probe("run")
for step in range(30):
    probe.save(step, {"loss": 1, "text": "x" * 100_000}); probe.flush()`,
    );
    expect([readdirSync(join(run, "numbers")).length, await checkRun(run)]).toMatchObject([
      2,
      { status: "healthy", steps: 30, warnings: [] },
    ]);
  });

  test("a folder that cannot be written never stops training, and what was lost is counted", async () => {
    const { run, printed } = await python(
      "python3",
      `open("run", "w").close()
probe = Probe("run")
probe.save(0, {"a": 1, "b": 2}); probe.flush()
os.remove("run")
probe.save(1, {"a": 1}); probe.close()
print(probe.dropped)`,
    );
    expect([printed, (await readStep(run, 1)).dropped]).toEqual([2, 2]);
    expect((await checkRun(run)).warnings[0].message).toMatch(/^The writers dropped 2 values/);
  });
});

// A disk slow enough that the queue is never empty when the signal comes.
const SLOW_JOB = `import ctypes, os, signal, sys, threading, time
from diag_probe import Probe
make = os.makedirs
os.makedirs = lambda *paths, **how: (time.sleep(0.01), make(*paths, **how))
def train(probe=None):
    probe = probe or Probe("run")
    for step in range(30): probe.save(step, {"loss": float("nan") if step == 29 else 1})
def stop():
    os.kill(os.getpid(), signal.SIGTERM); time.sleep(60)
def handle(handler): return signal.signal(signal.SIGTERM, handler)
`;

describeWith(["python3"], "the Python writer at SIGTERM", () => {
  test.each([
    ["no handler", "train(); stop()", "SIGTERM"],
    ["an earlier handler", "handle(lambda *_: os._exit(7)); train(); stop()", 7],
    ["a later handler", 'probe = Probe("run"); handle(lambda *_: os._exit(7)); train(probe); stop()', 7],
    ["a handler that chains", "train(); old = handle(lambda *args: (old(*args), os._exit(7))); stop()", 7],
    ["the signal ignored", "handle(signal.SIG_IGN); train(); os.kill(os.getpid(), signal.SIGTERM)", 0],
    [
      "training in a thread",
      "thread = threading.Thread(target=train); thread.start(); thread.join(); stop()",
      "SIGTERM",
    ],
    [
      "the main thread stuck in C",
      `train(); libc, mutex = ctypes.CDLL(None), ctypes.create_string_buffer(128)
threading.Timer(0.05, stop).start(); libc.pthread_mutex_lock(mutex); libc.pthread_mutex_lock(mutex)`,
      "SIGTERM",
    ],
    [
      "only a forked child stopped",
      `train(); child = os.fork()
if not child: stop()
status = os.waitpid(child, 0)[1]; time.sleep(0.5); sys.exit(os.WTERMSIG(status))`,
      15,
    ],
  ])("with %s, all steps are written and the exit is the trainer's own", async (_, code, exit) => {
    const cwd = folderWithWriter();
    const child = spawn(programPath("python3"), ["-c", SLOW_JOB + code], { cwd, stdio: "ignore" });
    onTestFinished(() => child.kill("SIGKILL"));
    const [status, signal] = await once(child, "exit");
    const { steps, findings } = await checkRun(join(cwd, "run"));
    expect([status ?? signal, steps, findings[0].firstStep]).toEqual([exit, 30, 29]);
  });
});

describeWith(["torch"], "the Python writer with PyTorch", () => {
  test("when torchrun stops the other ranks of a failed job, they lose no step", async () => {
    const cwd = folderWithWriter();
    const job = `probe = Probe("run"); train(probe)
if probe.rank == 0:
    open("saved", "w").close()
    os.makedirs = lambda *paths, **how: (time.sleep(0.1), make(*paths, **how)); time.sleep(60)
while not os.path.exists("saved"): time.sleep(0.01)
sys.exit(3)`;
    writeFileSync(join(cwd, "job.py"), SLOW_JOB + job);
    const args = ["--nproc-per-node=2", "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"];
    const failure = await promisify(execFile)(
      programPath("torch"),
      ["-m", "torch.distributed.run", ...args, "job.py"],
      { cwd },
    ).catch((error) => error);
    expect(failure.stderr).toContain("closing signal SIGTERM");
    expect((await checkRun(join(cwd, "run"))).findings).toMatchObject([
      { kind: "non_finite", firstStep: 29, ranks: [0, 1] },
    ]);
  });

  test("takes torch and NumPy values of any dtype and stride, as they were when registered", async () => {
    const { run } = await python(
      "torch",
      `import numpy as np, torch
pixels = torch.arange(180).reshape(2, 5, 6, 3)
planes = (pixels / 127.5 - 1).permute(0, 3, 1, 2).requires_grad_()
shown = {"float32": planes * 1, "bfloat16": planes.bfloat16(), "bytes": pixels.byte(), "fortran": np.asfortranarray(pixels.numpy().astype(">u2"))}
probe = Probe("run", image_format="png")
probe.register({name: ProbeData(value, True, build_label=["a", "b"]) for name, value in shown.items()})
probe.register({"loss": torch.tensor(0.5), "rate": np.float32(0.25), "empty": torch.zeros(0, 2), "words": np.array(["x"])})
shown["bytes"].zero_(); shown["fortran"].fill(0)
probe.end_step(0)`,
    );
    const step = await readStep(run, 0);
    expect(logValues(step)).toMatchObject({
      loss: 0.5,
      rate: 0.25,
      empty: expect.stringMatching(/npy$/),
      words: ["x"],
    });
    for (const key of ["float32", "bfloat16", "bytes", "fortran"]) {
      const { data } = await pixelsOf(run, itemsOf(step, key)[1].file);
      expect([key, itemsOf(step, key)[1].label, ...data]).toEqual([
        key,
        "b",
        ...Array.from({ length: 90 }, (_, index) => 90 + index),
      ]);
    }
  });

  test("past the queue's bound, the disk cap or a full disk, tensors are dropped and counted, and plain values kept", async () => {
    const { run, printed } = await python(
      "torch",
      `import numpy as np, resource, signal
def record(rank, **limits):
    probe = Probe("run", rank=rank, **limits)
    for step in range(4):
        probe.save(step, {"loss": 1, "big": np.zeros(10_000, "uint8")}); probe.flush()
    probe.close()
    return probe.dropped
dropped = [record(0, max_queue_bytes=100), record(1, max_disk_bytes=25_000), record(1, max_disk_bytes=25_000)]
signal.signal(signal.SIGXFSZ, signal.SIG_IGN); resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
print(json.dumps([*dropped, record(2)]))`,
    );
    expect(printed).toEqual([4, 2, 4, 4]);
    expect(logValues(await readStep(run, 3))).toEqual({ loss: [1, 1, 1] });
    expect((await checkRun(run)).warnings[0].message).toMatch(/^The writers dropped 14 values/);
    expect(readdirSync(run, { recursive: true }).filter((name) => name.endsWith(".tmp"))).toEqual([]);
  });

  test("a tensor that cannot be shown stays on disk until the encoder is told how, and wrong labels cost no picture", async () => {
    const { run } = await python(
      "torch",
      `import numpy as np
wide = np.linspace(0, 255, 30).reshape(5, 6)
Probe("run").save(0, {"wide": ProbeData(wide, True), "fine": ProbeData(wide / 255, True, build_label=["a", "b"])})`,
    );
    expect(await encodeRun(run)).toMatchObject({
      failed: 1,
      warnings: [{ message: expect.stringContaining("--range") }, { code: "bad_labels" }],
    });
    expect(await encodeRun(run, { range: [0, 255], keepRaw: true })).toMatchObject({ failed: 0 });
    const step = await readStep(run, 0);
    expect(
      [...itemsOf(step, "fine"), ...itemsOf(step, "wide")].map(({ range, raw }) => [
        range,
        existsSync(join(run, raw.file)),
      ]),
    ).toEqual([
      [[0, 1], true],
      [[0, 255], true],
    ]);
  });

  test("ranks of a real job that are killed at random leave nothing torn, and lose nothing that was flushed", async () => {
    const cwd = folderWithWriter();
    const run = join(cwd, "run");
    const env = { ...process.env, PYTHONPATH: cwd, GLOO_SOCKET_IFNAME: "lo" };
    const ranks = [0, 1, 2].map((rank) => {
      const child = spawn(programPath("torch"), [fixture("train_job.py"), run, join(cwd, "rendezvous"), rank, 3], {
        env,
        stdio: ["ignore", "pipe", "ignore"],
      });
      onTestFinished(() => child.kill("SIGKILL"));
      const state = { child, printed: "", closed: once(child, "close") };
      child.stdout.on("data", (chunk) => {
        state.printed += chunk;
      });
      return state;
    });
    const flushed = ({ printed }) => Number(printed.trim().split("\n").at(-1));
    await vi.waitFor(() => expect(Math.min(...ranks.map(flushed))).toBeGreaterThan(5), 100_000);
    const stop = new AbortController();
    const following = encodeRun(run, { follow: true, signal: stop.signal });
    await Promise.all(
      ranks.map(({ child, closed }) =>
        setTimeout(150 * Math.random())
          .then(() => child.kill("SIGKILL"))
          .then(() => closed),
      ),
    );
    await vi.waitFor(
      () => expect(readdirSync(run, { recursive: true }).filter((name) => name.includes("pending"))).toEqual([]),
      60_000,
    );
    stop.abort();
    expect(await following).toMatchObject({ failed: 0 });

    expect((await checkRun(run)).warnings).toEqual([]);
    for (const [rank, state] of ranks.entries()) {
      for (let step = 0; step <= flushed(state); step++) {
        const { keys, worldSize } = await readStep(run, step);
        const [, picture] = keys[1].entries.find((entry) => entry.rank === rank).items;
        expect([worldSize, (await pixelsOf(run, picture.file)).width]).toEqual([3, 64]);
      }
    }
  });
});

describeWith(["torch", "shared"], "the counterparts of SCEPTER's own results", () => {
  test("each input gives as many files or the same value, and works where SCEPTER crashes", async () => {
    const path = sharedPath("probe/samples/seed-results.json");
    const { run, printed: refused } = await python(
      "torch",
      readFileSync(fixture("replay_scepter_cases.py"), "utf8"),
      path,
    );
    const cases = JSON.parse(readFileSync(path, "utf8"));
    // Categories must be flat. SCEPTER refuses the last two as well, and miscounts the first.
    expect(refused).toEqual(["distribute [[1],2]", "distribute [2,[1]]", "distribute Z(2)"]);
    const differing = {};
    for (const [index, { case: name, to_log: logged, files, raises }] of cases.entries()) {
      if (refused.includes(name)) continue;
      const [{ entries, logValue, categories }] = (await readStep(run, index)).keys;
      const made = entries.flatMap(({ items }) => items).length;
      const expected = JSON.stringify(logged ?? "").match(/\.(npy|jpg|png|webp|mp4)"/g)?.length;
      if (entries[0].problem) differing[name] = "refused";
      else if (name.startsWith("distribute"))
        expect(Object.fromEntries(categories.map(({ category, count }) => [category, count]))).toEqual(logged);
      else if (!raises && files.length === 0) expect(logValue).toEqual(logged);
      else if (!raises && made !== expected) differing[name] = made;
    }
    expect(differing).toEqual({
      "Z(8),is_image=True": "refused",
      "Z(3,8,6),is_image=True": 1,
      "Z(4,3,16,16),is_video=True": 1,
      "torch.tensor(1.5)": 0,
    });
  });
});
