import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describeWith, scratchDir } from "@diag/testing";
import { expect, test, vi } from "vitest";
import { printedNumber } from "../../src/formats/tool-output/printed-number.ts";
import { compareFunctions, runSuite, timeCommands } from "../../src/index.ts";
import { savedAs, suiteOf } from "../samples.ts";

const SPEED = [{ name: "speed", pattern: "([\\d.,]+) tok/s", better: "higher" }];
const failures = ({ results }) => results.map(({ failure }) => failure?.message);

test("a printed number is judged in place of the time, in its direction", async () => {
  const commands = ["echo 1 tok/s; echo 1,200.5 tok/s", "echo 900 tok/s >&2", "true"];
  const report = await timeCommands({ commands, numbers: SPEED, runs: 2 });
  expect(report.comparisons).toMatchObject([{ metric: "speed", verdict: "slower", before: expect.closeTo(1200.5) }]);
  expect(failures(report)[2]).toMatch(/^printed nothing that matches/);
  expect(() => printedNumber(/(\S+) ms/, ["12,5 ms"])).toThrow('printed "12,5"');
});

test("workers are started once a round, and one process's luck is no change", async () => {
  const log = join(scratchDir(), "starts");
  // Every process has a speed of its own, which all of its calls repeat exactly.
  const worker = savedAs(
    "worker.sh",
    `echo >>${log}; n=$(( ($(wc -l <${log}) + 1) / 2 )); echo loading
     while read -r _; do echo "done: $(( $2 + 8 * ((n + $1) % 2) )) tok/s"; done`,
  );
  const compare = (speed) =>
    timeCommands({
      commands: [`sh ${worker} 0 100`, `sh ${worker} 1 ${speed}`],
      worker: true,
      calls: 3,
      numbers: SPEED,
    });
  expect((await compare(100)).comparisons).toMatchObject([{ verdict: "inconclusive", ratio: expect.closeTo(1) }]);
  expect(readFileSync(log, "utf8")).toHaveLength(12);
  expect((await compare(50)).comparisons).toMatchObject([{ verdict: "slower" }]);
});

test("a worker that ends, or never answers, fails alone", async () => {
  const commands = ["while read -r _; do echo done; done", "exit 3", "cat >/dev/null"];
  expect(failures(await timeCommands({ commands, worker: true, runs: 1, calls: 1, timeoutSeconds: 3 }))).toEqual([
    undefined,
    'exited with 3 before it printed "done"',
    "timed out after 3 s",
  ]);
});

test("functions are compared in this process, awaited, and may throw", async () => {
  let nowMs = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => nowMs);
  const functions = {
    plain: () => (nowMs += 1),
    later: () => Promise.resolve().then(() => (nowMs += 2)),
    broken: () => JSON.parse("{"),
  };
  const report = await compareFunctions(functions).finally(() => clock.mockRestore());
  expect(report.comparisons).toMatchObject([
    { candidate: "later", verdict: "slower", after: expect.closeTo(0.002, 6) },
  ]);
  expect(report.results.map(({ status }) => status)).toEqual(["ok", "ok", "failed"]);
});

test("a command gets variables that a shell could not name, its input, and a real pipe", async () => {
  vi.stubEnv("app.mode", "fast");
  const printed = [];
  const shown = { output: ["inherit"], onOutput: (text) => printed.push(text), runs: 1 };
  await timeCommands({ commands: ["printenv app.mode"], ...shown }).finally(() => vi.unstubAllEnvs());
  expect(printed).toEqual(["fast\n"]);
  const commands = ["grep -q hello && test -p /dev/stdout && head -c 1000000 /dev/zero"];
  const piped = await timeCommands({ commands, input: savedAs("in.txt", "hello"), output: ["pipe"], runs: 2 });
  expect(failures(piped)).toEqual([undefined]);
});

test("--output never replaces a file's content", async () => {
  const timing = timeCommands({ commands: ["true"], output: [savedAs("notes.txt", "mine")] });
  await expect(timing).rejects.toMatchObject({ code: "output_exists" });
});

describeWith(["python3"], "a Python suite", () => {
  test("may be a package with helpers, and start workers", async () => {
    const root = suiteOf({
      "suite/__init__.py": "",
      "suite/shared.py": "SIZE = 3",
      "suite/spawn.py": `import multiprocessing
from .shared import SIZE
def work(size): pass
def run():
    worker = multiprocessing.get_context("spawn").Process(target=work, args=(SIZE,))
    worker.start()
    worker.join()
    assert worker.exitcode == 0`,
    });
    const interpreters = [{ program: "python3", suite: join(root, "suite") }];
    const { results } = await runSuite({ interpreters, runs: 1, minSeconds: 0.001 });
    expect(results).toMatchObject([{ benchmark: "spawn", status: "ok" }]);
  });
});

describeWith(["perf"], "perf", () => {
  test("counts a group, and events with modifiers", async () => {
    const events = ["{task-clock,page-faults}:u,minor-faults:u"];
    const { results } = await timeCommands({ commands: ["true"], tools: ["perfstat"], events, runs: 1 });
    expect(results[0].metrics.map(({ metric, mean }) => [metric, mean > 0])).toEqual([
      ["task-clock", true],
      ["page-faults", true],
      ["minor-faults:u", true],
    ]);
  });
});
