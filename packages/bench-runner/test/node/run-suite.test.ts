import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describeWith, programPath, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { runSuite } from "../../src/index.ts";
import { suiteOf } from "../samples.ts";

const QUICK = { runs: 2, minSeconds: 0.005 };
const program = process.execPath;

const outcomes = ({ results }) =>
  Object.fromEntries(
    results.map(({ benchmark, failure }) => [
      benchmark,
      failure ? failure.stderr.trim().split("\n").at(-1) || failure.message : "ok",
    ]),
  );

test("JavaScript benchmarks may be modules, CommonJS, folders or asynchronous", async () => {
  const suite = suiteOf({
    "module.mjs": "export function run() { console.log('noise; , 1'); }",
    "common.cjs": "module.exports = { run() {} }; setInterval(() => {}, 1000);",
    "folder/__main__.mjs": "export const run = () => new Promise((done) => setTimeout(done, 20));",
    "helpers/other.mjs": "throw 1",
    "no-run.mjs": "export {};",
    "quits.mjs": "process.exit(0);",
  });
  const report = await runSuite({ interpreters: [{ program, suite }], ...QUICK });
  expect(outcomes(report)).toEqual({
    common: "ok",
    folder: "ok",
    module: "ok",
    "no-run": `${join(suite, "no-run.mjs")} exports no run()`,
    quits: "exited before its run() was timed",
  });
  expect(report.results[1].wallSeconds[0]).toBeGreaterThan(0.015);
});

test("only the benchmarks of every suite run, and an unknown one is refused", async () => {
  const files = (...names) =>
    suiteOf(Object.fromEntries(names.map((name) => [`${name}.mjs`, "export function run() {}"])));
  const interpreters = [files("a", "b", "c", "d"), files("a", "e")].map((suite) => ({ program, suite, name: "same" }));
  const report = await runSuite({ interpreters, ...QUICK });
  expect(report.results.map(({ name }) => name)).toEqual(["a (same)", "a (same #2)"]);
  expect(report.warnings[0].message).toBe("Not in every suite, and so not run: b, c, d, e.");
  await expect(runSuite({ interpreters, benchmarks: ["a", "z"] })).rejects.toMatchObject({ code: "no_benchmarks" });
});

test("a relative suite is found beside the interpreter's folder, which also gives the name", async () => {
  const build = suiteOf({
    "bin/engine": `#!/bin/sh\nexec '${program}' "$@"`,
    "benchmarks/a.mjs": "export function run() {}",
  });
  const { results } = await runSuite({
    interpreters: [{ program: join(build, "bin/engine"), suite: "benchmarks" }],
    ...QUICK,
  });
  expect(results).toMatchObject([{ benchmark: "a", candidate: build, status: "ok" }]);
});

test("a language and a tool can be plugged in", async () => {
  const shell = {
    name: "shell",
    extensions: [".sh"],
    interpreterPattern: /sh/,
    command: async ({ interpreter, file, args }) => ({ argv: [interpreter, file, ...args] }),
    timingCommand: async (_, resultPath) => ({
      argv: ["sh", "-c", 'echo \'{"seconds": 6, "iterations": 3}\' >"$0"', resultPath],
    }),
  };
  const outputSize = {
    name: "output",
    metrics: [{ name: "output_bytes", unit: "bytes", repeatable: true }],
    async measure(subject, context) {
      const { stdout } = await context.run(await subject.command(), { keepStdout: true });
      return { values: { output_bytes: stdout.length } };
    },
  };
  const suite = suiteOf({ "greet.sh": 'printf "%s" "$1"' });
  const interpreters = ["'a b'", "'a b c d'"].map((benchmarkArgs) => ({ program: "sh", suite, benchmarkArgs }));
  const { comparisons } = await runSuite({ interpreters, languages: [shell], tools: [outputSize, "time"] });
  expect(comparisons).toMatchObject([
    { metric: "time_sec", verdict: "equivalent" },
    { metric: "output_bytes", verdict: "slower", ratio: expect.closeTo(7 / 3) },
  ]);
});

test.each([
  ["missing_program", () => ({ program: "no-such-python", suite: scratchDir() })],
  ["not_found", () => ({ program, suite: join(scratchDir(), "absent") })],
  ["no_benchmarks", () => ({ program, suite: suiteOf({ "only.py": "" }) })],
])("a bad interpreter or suite is refused with %s", (code, interpreter) =>
  expect(runSuite({ interpreters: [interpreter()] })).rejects.toMatchObject({ code }),
);

describeWith(["python3"], "Python suites", () => {
  test("benchmarks print, import, read their data and take any name, and the folder stays as it is", async () => {
    const suite = suiteOf({
      "2to3.py": "import os, helper\ndef run(): print(open(os.path.dirname(__file__) + '/data/in.txt').read(), ',;')",
      "helper.py":
        "import os, pickle\nclass C: pass\ndef run():\n  assert os.environ['PYTHONHASHSEED'] == '0'; pickle.dumps(C())",
      "json.py": "import json\ndef run(): json.dumps(1)",
      "package/__main__.py": "def run(): pass\nassert __name__ != '__main__'",
      "raises.py": "def run(): raise ValueError('no')",
      "data/in.txt": "text",
      "other/notes.txt": "",
    });
    const before = readdirSync(suite, { recursive: true });
    const report = await runSuite({ interpreters: [{ program: programPath("python3"), suite }], ...QUICK });
    expect(outcomes(report)).toEqual({
      "2to3": "ok",
      helper: "ok",
      json: "ok",
      package: "ok",
      raises: "ValueError: no",
    });
    expect(readdirSync(suite, { recursive: true })).toEqual(before);
  });

  test("each interpreter gets its own arguments and its benchmarks' arguments, and --jit calls the hooks", async () => {
    const log = join(scratchDir(), "log");
    const suite = suiteOf({
      "a.py": `import sys\ndef say(*words): print(*words, file=open(${JSON.stringify(log)}, 'a'))\ndef warmup(): say('warmup')\ndef jit(): say('jit')\ndef run(): pass\nsay(sys.flags.optimize, sys.argv[1:])`,
    });
    const python = { program: programPath("python3"), suite };
    await runSuite({
      interpreters: [python, { ...python, args: "-O", benchmarkArgs: "'a b' --jit" }],
      ...QUICK,
      runs: 1,
      order: "fixed",
    });
    expect(readFileSync(log, "utf8")).toBe("0 []\n1 ['a b', '--jit']\nwarmup\njit\n");
  });
});

describeWith(["python3", "perf", "valgrind", "size"], "all four tools on CPython", () => {
  test("they run in their fixed order on the script, and leave the folder as it is", async () => {
    const suite = suiteOf({
      "sums.py": "import sys\ndef run(): pass\nif __name__ == '__main__': sum(range(int(sys.argv[1])))",
    });
    const interpreters = ["1", "100000"].map((benchmarkArgs) => ({
      program: programPath("python3"),
      suite,
      args: "-S",
      benchmarkArgs,
    }));
    const callgrindOutDir = join(scratchDir(), "profiles");
    const report = await runSuite({
      interpreters,
      tools: ["callgrind", "size", "perfstat", "time"],
      callgrindOutDir,
      ...QUICK,
      runs: 1,
    });
    const figures = Object.fromEntries(report.results[0].metrics.map(({ metric, mean }) => [metric, mean]));
    expect(Object.keys(figures)).toEqual([
      "time_sec",
      "num_iters",
      "task-clock",
      "instructions",
      "size_text",
      "cg_instructions",
    ]);
    expect(figures.size_text).toBeGreaterThan(1e6);
    expect(report.comparisons.at(-1)).toMatchObject({ metric: "cg_instructions", verdict: "slower" });
    expect(readdirSync(callgrindOutDir)).toEqual([expect.stringMatching(/^sums_\w+\.cg$/), expect.any(String)]);
    expect(readdirSync(suite)).toEqual(["sums.py"]);
  });
});
