// Where the samples are not of the benchmark's work, there is no "equivalent" and no "faster".
import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describeWith, programPath } from "@diag/testing";
import { describe, expect, test } from "vitest";
import { compareResults, exportReport, formatReport, runSuite, timeCommands } from "../../src/index.ts";
import { around, hyperfineFile, savedAs, suiteOf } from "../samples.ts";

const codes = ({ warnings }) => warnings.map(({ code }) => code);
const firstLine = (report) => formatReport(report).split("\n")[0];
const timeOnce = (program, files) =>
  runSuite({ interpreters: [{ program, suite: suiteOf(files) }], runs: 1, minSeconds: 0.02 });

/** A tool that runs each benchmark as perf and callgrind do, and counts what it prints. */
const printed = {
  name: "printed",
  metrics: [{ name: "bytes", unit: "bytes", repeatable: true }],
  async measure(subject, context) {
    return { values: { bytes: (await context.run(await subject.command(), { keepStdout: true })).stdout.length } };
  },
};
async function printedBy(program, files) {
  const { results } = await runSuite({ interpreters: [{ program, suite: suiteOf(files) }], tools: [printed] });
  return Object.fromEntries(
    results.map(({ benchmark, metrics, failure }) => [benchmark, failure?.stderr ?? metrics[0].mean]),
  );
}

describe("JavaScript", () => {
  test("a thenable is awaited, a generator is refused, and slow first calls are no sample", async () => {
    const report = await timeOnce(process.execPath, {
      "cold.mjs":
        "const waits = [2000, 700]; export const run = () => new Promise((done) => setTimeout(done, waits.shift() ?? 1));",
      "generator.mjs": "export async function* run() {}",
      "thenable.mjs": "export const run = () => ({ then: (done) => setTimeout(done, 30) });",
    });
    const [cold, generator, thenable] = report.results;
    expect(cold.wallSeconds[0]).toBeLessThan(0.6);
    expect(generator.failure.stderr).toMatch(/^run\(\) gives a generator/);
    expect(thenable.wallSeconds[0]).toBeGreaterThan(0.025);
    expect(codes(report)).toContain("cold_start");
  });

  test("as a whole process, a file without a main block has its run() called once", async () => {
    const say = "process.stdout.write('x')";
    expect(
      await printedBy(process.execPath, {
        "bare.mjs": `export async function run() { await 0; ${say}; }`,
        "main.cjs": `exports.run = () => ${say}; if (require.main === module) { exports.run(); exports.run(); }`,
        "program.mjs": `${say};`,
      }),
    ).toEqual({ bare: 1, main: 2, program: 1 });
  });
});

describeWith(["python3"], "Python", () => {
  test("a coroutine is awaited in one loop, a generator is refused, and slow first calls are no sample", async () => {
    const report = await timeOnce(programPath("python3"), {
      "cold.py": "import time\nwaits = [0.7, 2]\ndef run(): time.sleep(waits.pop() if waits else 0.001)",
      "coroutine.py":
        "import asyncio\nloops = set()\nasync def run():\n  loops.add(asyncio.get_running_loop()); assert len(loops) == 1\n  await asyncio.sleep(0.03)",
      "generator.py": "def run(): yield",
      "returned.py": "import asyncio\ndef run(): return asyncio.sleep(0.03)",
    });
    const [cold, coroutine, generator, returned] = report.results;
    expect(cold.wallSeconds[0]).toBeLessThan(0.6);
    expect(Math.min(coroutine.wallSeconds[0], returned.wallSeconds[0])).toBeGreaterThan(0.025);
    expect(generator.failure.stderr).toMatch(/^run\(\) gives a generator/);
  });

  test("as a whole process, run() is called once unless the script does its work", async () => {
    const [work, main] = ["def work(n): print('x' * n, end='')\n", "\nif __name__ == '__main__': "];
    expect(
      await printedBy(programPath("python3"), {
        "bare.py": `${work}def run(): work(1)`,
        "callee.py": `${work}def run(): work(1)${main}work(5)`,
        "coroutine.py": `${work}async def run(): work(1)${main}run()`,
        "idle.py": `${work}def run(): work(1)${main}raise SystemExit(0)`,
        "loop.py": `${work}def run(): work(1)${main}run(); run()`,
        "setup.py": `${work}def run(): work(1)\nwork(10)`,
      }),
    ).toEqual({ bare: 1, callee: 5, coroutine: 1, idle: 1, loop: 2, setup: 11 });
  });
});

test("a count that start-up dominates is equivalent only if run() itself is within the margin", async () => {
  const verdictAt = async (count) => {
    const language = {
      name: "counted",
      extensions: [".txt"],
      interpreterPattern: /sh/,
      command: async ({ args }) => ({ argv: args, workShare: 0.01 }),
      timingCommand: () => undefined,
    };
    const tool = {
      ...printed,
      measure: async (subject) => ({ values: { bytes: Number((await subject.command()).argv[0]) } }),
    };
    const interpreters = ["1000000", count].map((benchmarkArgs) => ({
      program: "sh",
      suite: suiteOf({ "a.txt": "" }),
      benchmarkArgs,
    }));
    const [{ verdict, withheld }] = (await runSuite({ interpreters, languages: [language], tools: [tool] }))
      .comparisons;
    return withheld ?? verdict;
  };
  expect(await Promise.all(["1000010", "1003000", "1020000"].map(verdictAt))).toEqual([
    "equivalent",
    "mostly_startup",
    "slower",
  ]);
});

describeWith(["valgrind", "cc"], "callgrind", () => {
  test("work counts once, whatever chain of exec, vfork and posix_spawn follows it", async () => {
    const folder = suiteOf({
      "work.c": `#include <spawn.h>\n#include <stdlib.h>\n#include <sys/wait.h>\n#include <unistd.h>
        void work(void) { for (volatile int i = 0; i < 2000000; i++); }
        int main(int argc, char **argv) {
          pid_t pid;
          work();
          if (argc == 1) return 0;
          if (*argv[1] == 'e') return execv(argv[2], argv + 2);
          if (*argv[1] == 's') posix_spawn(&pid, argv[2], 0, 0, argv + 2, 0);
          else if (!vfork()) execv(argv[2], argv + 2);
          wait(0);
        }`,
    });
    execFileSync(programPath("cc"), ["-o", "work", "work.c"], { cwd: folder });
    const work = `'${join(folder, "work")}'`;
    const commands = [work, `${work} exec ${work} exec ${work}`, `${work} spawn ${work}`, `${work} vfork ${work}`];
    const { comparisons } = await timeCommands({ commands, tools: ["callgrind"], runs: 1 });
    expect(comparisons.map(({ ratio }) => ratio.toFixed(1))).toEqual(["3.0", "2.0", "2.0"]);
  });
});

test("with failures ignored, a crash still fails, and sides that end differently get no verdict", async () => {
  const commands = [
    "sleep 0.05; exit 1",
    "kill -SEGV $$",
    "sh -c 'kill -ABRT $$'; exit",
    "no-such-program",
    "exit 2",
    "exit 1",
  ];
  const report = await timeCommands({ commands, ignoreFailure: true, runs: 8 });
  expect(report.results.map(({ failure }) => failure?.message.split(",")[0])).toEqual([
    undefined,
    "killed by SIGSEGV",
    "killed by SIGABRT",
    "was not found",
    undefined,
    undefined,
  ]);
  const reread = await compareResults([savedAs("report.json", report)]);
  for (const { comparisons } of [report, reread]) {
    expect(comparisons.map(({ withheld }) => withheld)).toEqual(["ended_differently", undefined]);
  }
  expect(firstLine(report)).toContain("In 1, the sides ended differently.");
});

describeWith(["size"], "size", () => {
  test("two scripts are not equivalent because their interpreter is", async () => {
    const { comparisons } = await timeCommands({ commands: ["sh a.sh", "sh b.sh"], tools: ["size"] });
    expect(comparisons).toMatchObject([{ verdict: "inconclusive", withheld: "same_file" }]);
  });
});

test("what a suite holds and does not run is named in the first line", async () => {
  const source = "export function run() {}";
  const suite = suiteOf({ "a.mjs": source, "a.js": source, "more/b.mjs": source, "lib/helper.mjs": "" });
  symlinkSync("absent", join(suite, "c.mjs"));
  const report = await runSuite({ interpreters: [{ program: process.execPath, suite }], runs: 1, minSeconds: 0.001 });
  expect(report.uncompared).toEqual(["c.mjs", "more/b.mjs", "a.js"].map((name) => join(suite, name)));
  expect(firstLine(report)).toContain("Not compared: ");
});

test("a benchmark, a metric or a ratio that one file lacks is named in the first line", async () => {
  const before = hyperfineFile({ a: around(1), gone: around(1), zero: [0, 1] });
  const report = await compareResults([before, hyperfineFile({ a: around(1), zero: [1, 1] }, "new.json")]);
  expect(firstLine(report)).toMatch(/ is equivalent to .* Not compared: gone, wall of zero \(/);

  const row = { benchmark: "a", interpreter: "x", size_text: 5 };
  const files = [savedAs("a.json", [{ ...row, cg_instructions: 9 }]), savedAs("b.json", [row])];
  expect((await compareResults(files)).uncompared).toEqual(["cg_instructions"]);
});

test("the flat JSON keeps its samples, and one that has only means says so", async () => {
  const report = await compareResults([hyperfineFile({ old: around(1), new: around(1.5) })]);
  const reread = await compareResults([savedAs("flat.json", exportReport(report, "skybison-json"))]);
  expect(reread.results.map(({ wallSeconds }) => wallSeconds)).toEqual([around(1), around(1.5)]);

  const means = savedAs("old.json", [{ benchmark: "a", interpreter: "x", time_sec: 1, num_repetitions: "5" }]);
  expect(codes(await compareResults([means, means]))).toContain("only_means");
});
