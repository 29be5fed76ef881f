import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeWith, programPath, scratchDir } from "@diag/testing";
import { describe, expect, test, vi } from "vitest";
import { benchReportSchema, timeCommands } from "../../src/index.ts";
import { firstIsolatedCpu } from "../../src/node/measure/machine.ts";
import { savedAs } from "../samples.ts";

/** A log that commands can add words to. */
function wordLog() {
  const path = savedAs("log", "");
  return { say: (word) => `echo ${word} >>${path}`, words: () => readFileSync(path, "utf8").split("\n").slice(0, -1) };
}

const isAlive = (pid) => existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));

describe.each([
  ["the exact launcher", false],
  ["the portable launcher", true],
])("with %s", (_, portable) => {
  test("a failure is reported with its stderr and gets no ratio, and the rest go on", async () => {
    const commands = ["true", "echo broken >&2; exit 3", "kill -SEGV $$", "no-such-program", "sleep 0.02"];
    const report = benchReportSchema.parse(await timeCommands({ commands, runs: 3, portable }));
    expect(report.results.map(({ failure, wallSeconds }) => failure?.message ?? wallSeconds.length)).toEqual([
      3,
      "exited with 3",
      "killed by SIGSEGV",
      "exited with 127",
      3,
    ]);
    expect(report.results[1].failure.stderr).toBe("broken\n");
    expect(report.comparisons.map(({ candidate }) => candidate)).toEqual(["sleep 0.02"]);
    expect(Math.min(...report.results[4].wallSeconds)).toBeGreaterThan(0.02);
    expect(report.warnings.some(({ code }) => code === "portable_launcher")).toBe(portable);
  });

  test("a timeout ends the whole tree, even a child in a session of its own", async () => {
    const log = wordLog();
    const command = `sleep 60 & ${log.say("$!")}; setsid sleep 60 & ${log.say("$!")}; wait`;
    const { results } = await timeCommands({ commands: [command, "true"], runs: 2, timeoutSeconds: 2, portable });
    expect(results.map(({ status }) => status)).toEqual(["timed_out", "ok"]);
    await vi.waitFor(() => expect(log.words().map(isAlive)).toEqual([false, false]), 5000);
  });
});

test("a command that kills its parent fails alone", async () => {
  const { results } = await timeCommands({ commands: ["kill -9 $PPID", "true"], runs: 2, order: "fixed" });
  expect(results.map(({ status }) => status)).toEqual(["failed", "ok"]);
});

test("an abort ends a daemon that an earlier run left behind", async () => {
  const [log, controller] = [wordLog(), new AbortController()];
  const commands = [`(setsid sleep 60 & ${log.say("$!")}); sleep 60`];
  const timing = timeCommands({ commands, signal: controller.signal });
  await vi.waitFor(() => expect(log.words()).toHaveLength(1), 30_000);
  controller.abort(new Error("stop"));
  await expect(timing).rejects.toThrow("stop");
  await vi.waitFor(() => expect(log.words().map(isAlive)).toEqual([false]), 5000);
});

test("each round runs every command once, in an order that varies unless it is fixed", async () => {
  for (const [order, expected] of [
    ["random", ["ab", "ba"]],
    ["fixed", ["ab"]],
  ]) {
    const log = wordLog();
    await timeCommands({ commands: [log.say("a"), log.say("b")], runs: 30, order });
    expect([...new Set(log.words().join("").match(/../g))].sort()).toEqual(expected);
  }
});

test("set-up, warm-up, prepare, conclude and clean-up surround the runs", async () => {
  const log = wordLog();
  const chores = { setup: log.say("S"), prepare: [log.say("p")], conclude: [log.say("c")], cleanup: log.say("C") };
  const report = await timeCommands({
    commands: [log.say("a"), log.say("b")],
    runs: 2,
    warmup: 1,
    order: "fixed",
    ...chores,
  });
  expect(log.words().join("")).toBe("SpacpacpbcpbcpacpbcC");
  expect(report.results[0].wallSeconds).toHaveLength(2);
});

test("a set-up that depends on a parameter is redone before each run, so none measures another's state", async () => {
  const log = wordLog();
  const report = await timeCommands({
    commands: [log.say("r")],
    parameters: { n: ["1", "2"] },
    setup: log.say("{n}"),
    runs: 2,
    order: "fixed",
  });
  expect(log.words().join("")).toBe("1r2r1r2r");
  expect(report.warnings.map(({ code }) => code)).toContain("setup_each_run");
});

test("parameters multiply, and names stay distinct", async () => {
  const parameters = { x: { min: 0.1, max: 0.3, step: 0.1 }, y: ["{x}"] };
  const scanned = await timeCommands({ commands: ["true {x}"], parameters, runs: 1 });
  expect(scanned.results.map(({ name }) => name)).toEqual([
    "true 0.1 (y = {x})",
    "true 0.2 (y = {x})",
    "true 0.3 (y = {x})",
  ]);
  const named = await timeCommands({ commands: ["true", "true", "true"], names: ["first"], runs: 1 });
  expect(named.results.map(({ name }) => name)).toEqual(["first", "true", "true #2"]);
});

test.each([
  ["test 'a b' = \"a b\"", undefined, "test"],
  ["cd /", undefined, "/bin/sh"],
  ["A=1 true", undefined, "/bin/sh"],
  ['test "$HOME"', undefined, "/bin/sh"],
  ["test $NOT_EXPANDED", "none", "test"],
  ["[[ a ]]", "bash --norc", "bash"],
])("%s with the shell %s is started by %s", async (command, shell, program) => {
  const started = [];
  const { results } = await timeCommands({
    commands: [command],
    shell,
    runs: 1,
    onCommand: ([first]) => started.push(first),
  });
  expect([results[0].status, started]).toEqual(["ok", [program]]);
});

test("a command starts with default signal handling, pinned if asked, and its exit code can be ignored", async () => {
  const commands = ["grep -q '^SigIgn:.0*$' /proc/self/status", "grep -q '^Cpus_allowed_list:.0$' /proc/self/status"];
  expect((await timeCommands({ commands, runs: 1, cpu: 0 })).results.map(({ status }) => status)).toEqual(["ok", "ok"]);
  expect((await timeCommands({ commands: ["false"], runs: 1, ignoreFailure: true })).results[0].status).toBe("ok");
  expect([
    await firstIsolatedCpu(savedAs("isolated", "7-13\n")),
    await firstIsolatedCpu(savedAs("isolated", "\n")),
  ]).toEqual([7, undefined]);
});

test("an aborted run resumes where it stopped, under the same options only", async () => {
  const [log, controller] = [wordLog(), new AbortController()];
  const options = { commands: [log.say("a"), log.say("b")], runs: 5, save: join(scratchDir(), "run.json") };
  let started = 0;
  const onCommand = () => ++started === 6 && controller.abort();
  await expect(timeCommands({ ...options, onCommand, signal: controller.signal })).rejects.toMatchObject({
    name: "AbortError",
  });
  await expect(timeCommands(options)).rejects.toMatchObject({ code: "output_exists" });
  await expect(timeCommands({ ...options, runs: 6, resume: true })).rejects.toMatchObject({ code: "different_run" });
  const report = await timeCommands({ ...options, resume: true });
  expect([report.results.map(({ wallSeconds }) => wallSeconds.length), log.words().length]).toEqual([[5, 5], 10]);
});

test.each([
  [{ commands: [] }, "invalid_option"],
  [{ commands: ["true"], runs: 0 }, "invalid_option"],
  [{ commands: ["echo 'open"], shell: "none" }, "invalid_option"],
  [{ commands: ["true"], tools: ["stopwatch"] }, "invalid_option"],
  [{ commands: ["true"], shell: "no-such-shell" }, "missing_program"],
  [{ commands: ["true {n}"], parameters: { n: { min: 0, max: 1e12 } } }, "too_large"],
])("%j is refused", (options, code) => expect(timeCommands(options)).rejects.toMatchObject({ code }));

describeWith(["time"], "peak memory beside GNU time", () => {
  test("each command has its own, whatever ran before it and however large the caller", async () => {
    const commands = ["dd if=/dev/zero of=/dev/null bs=64M count=1 status=none", "true"];
    const { results } = await timeCommands({ commands, runs: 2, order: "fixed" });
    for (const [index, command] of commands.entries()) {
      const gnuKib = spawnSync(programPath("time"), ["-f", "%M", ...command.split(" ")], { encoding: "utf8" }).stderr;
      expect(Math.abs(results[index].peakRssBytes - 1024 * gnuKib)).toBeLessThan(2e6);
    }
  });
});

describeWith(["valgrind", "cc"], "instruction counts from callgrind", () => {
  function compiled(name, body) {
    const program = join(scratchDir(), name);
    const loop = (name) => `void ${name}(int n) { for (volatile int i = 0; i < n; i++); }`;
    writeFileSync(
      `${program}.c`,
      `#include <unistd.h>\n#include <sys/wait.h>\n${loop("steady")}${loop("grew")}int main() { ${body} }`,
    );
    execFileSync(programPath("cc"), ["-O0", "-o", program, `${program}.c`]);
    return program;
  }

  test("a rise of 1% is caught, and its function named", async () => {
    const commands = [
      compiled("old", "steady(900000); grew(100000);"),
      compiled("new", "steady(900000); grew(110000);"),
    ];
    const [comparison] = (await timeCommands({ commands, tools: ["callgrind"] })).comparisons;
    expect(comparison).toMatchObject({
      metric: "cg_instructions",
      verdict: "slower",
      method: expect.stringMatching(/^(exact|range)$/),
      ratio: expect.closeTo(1.01, 3),
    });
    expect(comparison.functions[0].name).toBe("grew");
  });

  test("a forked child's work counts once, and its parent's is not counted again", async () => {
    const commands = [
      compiled("one", "steady(500000); grew(500000);"),
      compiled("two", "steady(500000); if (fork()) wait(0); else grew(500000);"),
    ];
    expect((await timeCommands({ commands, tools: ["callgrind"], runs: 1 })).comparisons[0].ratio).toBeCloseTo(1, 2);
  });
});

describeWith(["perf"], "perf stat", () => {
  test("counts events, never gives 0 for a missing counter, and hides no crash", async () => {
    const events = ["task-clock,page-faults", "instructions"];
    const { results } = await timeCommands({
      commands: ["true", "kill -SEGV $$"],
      tools: ["perfstat"],
      events,
      runs: 2,
    });
    const [clock, faults, instructions] = results[0].metrics;
    expect([clock.mean > 0, faults.mean > 0, instructions.mean === null || instructions.mean > 1000]).toEqual([
      true,
      true,
      true,
    ]);
    expect(results[1].status).toBe("failed");
  });
});
