import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describeWith, diagCommand, programPath, runDiag, scratchDir } from "@diag/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { fixture } from "../../flight-recorder/test/support/dumps.ts";
import { NEVER, startStore } from "../../flight-recorder/test/support/mock-job.ts";
import { startStuckWorkers, untilTestEnds } from "../../flight-recorder/test/support/until-test-ends.ts";

const DEMO = fileURLToPath(new URL("../assets/demo/flight", import.meta.url));
const analyze = (...args: string[]) => runDiag(["flight", "analyze", ...args]);

describeWith(["torch"], "a real Gloo job that saves its dumps as the guide says", () => {
  test("names a killed rank, also after a restart into the same folder", async () => {
    const guide = readFileSync(new URL("../../../docs/flight.md", import.meta.url), "utf8");
    const [, script] = /```python\n(.*?)```/s.exec(guide);
    const [, command] = /`diag (flight analyze dumps)`/.exec(guide);
    const cwd = scratchDir();
    const run = async (...job: number[]) => {
      spawnSync(programPath("torch"), [fixture("killed_rank.py"), script, ...job.map(String)], {
        cwd,
        timeout: 50_000,
      });
      const { exitCode, stdout } = await runDiag([...command.split(" "), "--json"], { cwd });
      return { exitCode, ...JSON.parse(stdout) };
    };
    const suspect = (rank: number) => ({ exitCode: 1, status: "undecided", culpritRanks: [], suspectRanks: [rank] });
    expect(await run(4, 2, 9)).toMatchObject({ ...suspect(2), worldSize: 4 });
    expect(await run(3, 0, 3)).toMatchObject({ ...suspect(0), worldSize: 3, warnings: [{ code: "stale_dump" }] });
  }, 120_000);
});

test("a watch that never read the job fails", async () => {
  const store = await untilTestEnds(startStore([]));
  const flags = ["--store", store.address, "--out", scratchDir(), "--rounds", "1"];
  expect(await runDiag(["flight", "watch", ...flags])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("nothing was watched"),
  });
});

describe("analyze", () => {
  test.each([
    ["healthy", 0, /^No fault/],
    ["op_mismatch", 1, /^Rank 0 called barrier instead of all_reduce #2/],
    ["p2p_hang", 1, /^Undecided/],
  ])("%s exits with %i", async (name, exitCode, answer) => {
    expect(await analyze(fixture(`pytorch-2.14/${name}`))).toEqual({
      exitCode,
      stdout: expect.stringMatching(answer),
      stderr: "",
    });
  });

  test("one run writes every view", async () => {
    const [html, trace, tables, hosts] = ["report.html", "trace.json", "tables.json", "hosts"].map((name) =>
      join(scratchDir(), name),
    );
    writeFileSync(hosts, "a slots=2\nb slots=2\n");
    const { stdout } = await analyze(
      DEMO,
      "--json",
      "-v",
      "--hosts",
      hosts,
      "--html",
      html,
      "--perfetto",
      trace,
      "-o",
      tables,
      "--allow-incomplete-ranks",
      "--mismatch_cap",
      "3",
    );
    const document = JSON.parse(stdout);
    expect(document).toMatchObject({
      status: "fault",
      culpritRanks: [3],
      findings: [{ cause: "not_issued", culprits: [{ host: "b" }] }],
    });
    expect(JSON.parse(readFileSync(tables, "utf8"))).toEqual(document.tables);
    expect(JSON.parse(readFileSync(trace, "utf8"))).toHaveProperty("traceEvents");
    expect(readFileSync(html, "utf8")).toContain("Rank 3 (on b) never issued");
  });

  test("torchfrtrace's flags print the raw entries", async () => {
    const { stdout, exitCode } = await analyze(
      DEMO,
      "--just_print_entries",
      "--selected-ranks",
      "2",
      "3",
      "--pg-filters",
      "tp",
      "--print_stack_trace",
    );
    expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/^Rank 2 +Rank 3\n.*stack_id=0\n.*sync_grads/s)]);
  });

  test.each([
    [["nowhere"], /^diag: nowhere: no such file or folder\n$/],
    [[fixture("job.py")], /^diag: no usable dump: .*job\.py.*TORCH_FR_BUFFER_SIZE.*\n$/],
    [[DEMO, "--transform-ft"], /^diag: --transform-ft and --group-world-size go together\n$/],
  ])("%j exits with 2 and one line", async (args, message) => {
    expect(await analyze(...args)).toEqual({ exitCode: 2, stdout: "", stderr: expect.stringMatching(message) });
  });
});

describe("a running job", () => {
  const startJob = async (extra?) => {
    const workers = await startStuckWorkers(extra);
    return { workers, store: (await untilTestEnds(startStore(workers.map(({ url }) => url)))).address };
  };
  const writeHandler = () => {
    const path = join(scratchDir(), "handler.mjs");
    writeFileSync(
      path,
      'export default { routes: [{ path: "/hello", handle: () => ({ title: "Hello", body: "hi there" }) }], dump: { name: "hello", create: () => "hi" } };',
    );
    return path;
  };

  test("live, run twice, leaves just one request with a rank that holds the lock", async () => {
    const { store, workers } = await startJob((rank) => (rank === 1 ? { dump_traceback: NEVER } : {}));
    const env = { TMPDIR: scratchDir() };
    for (const _ of ["first", "second"]) {
      const { exitCode, stdout } = await runDiag(["flight", "live", "--store", store, "--observe", "0.1", "--json"], {
        env,
      });
      expect([exitCode, JSON.parse(stdout).live.silentRanks]).toEqual([1, [{ reason: "lock_held", ranks: [1] }]]);
    }
    expect(workers[1].requests.filter((request) => request === "dump_traceback")).toHaveLength(1);
  });

  test("live needs a job", async () => {
    const run = await runDiag(["flight", "live"], { env: { MASTER_ADDR: "" } });
    expect(run).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("--store HOST:PORT") });
  });

  test("serve takes a handler's file, and stops on Ctrl-C", async () => {
    const [program, ...first] = diagCommand();
    const child = spawn(program, [
      ...first,
      "flight",
      "serve",
      "--store",
      (await startJob()).store,
      "--port",
      "0",
      "--handler",
      writeHandler(),
    ]);
    onTestFinished(() => void child.kill());
    const [url] = /http\S+/.exec(String(await once(child.stdout, "data")));
    expect(await (await fetch(`${url}hello`)).text()).toContain("<pre>hi there</pre>");
    child.kill("SIGINT");
    expect(await once(child, "exit")).toEqual([0, null]);
  });

  test("watch exits with 1 at a stall, and analyze opens its bundle", async () => {
    const out = scratchDir();
    const flags = [
      "--out",
      out,
      "--stall",
      "0.5",
      "--exit-on-stall",
      "--handler",
      writeHandler(),
      "--dumps",
      "hello,tcpstore",
    ];
    const run = await runDiag(["flight", "watch", "--store", (await startJob()).store, ...flags]);
    expect(run).toMatchObject({
      exitCode: 1,
      stdout: expect.stringMatching(/^Progress has stopped.*\nRank 1 .*never issued/),
    });
    expect(readdirSync(out).map((name) => name.split("_")[0])).toEqual([".diag-files", "hello", "stall", "tcpstore"]);
    expect((await analyze(out)).stdout).toContain("Rank 1 is now in next_batch");
  });
});
