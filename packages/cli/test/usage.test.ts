import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { shellWords } from "@diag/terminal";
import { diagCommand, runDiag, scratchDir } from "@diag/testing";
import { describe, expect, test } from "vitest";
import { createProgram, loadTools } from "../src/program.ts";
import { chooseCommand } from "../src/recognise/choose-command.ts";

const DEMO = fileURLToPath(new URL("../assets/demo", import.meta.url));

test.each([
  ["--frobnicate", "diag: unknown option '--frobnicate'\n"],
  ["flihgt", "diag: unknown command 'flihgt' (Did you mean flight?)\n"],
  ["no\x1b[2Jsuch", "diag: unknown command 'no\\x1b[2Jsuch'\n"],
  ["./absent", "diag: ./absent: no such file or folder\n"],
])("%j exits 2 with one line on stderr", async (word, stderr) => {
  expect(await runDiag([word])).toEqual({ exitCode: 2, stdout: "", stderr });
});

test("--debug adds the stack trace", async () => {
  expect((await runDiag(["flight", "analyze", "absent", "--debug"])).stderr).toMatch(/^diag: absent: .*\n.*\n\s+at /);
});

test("the help of every command ends with examples", async () => {
  const lacking = [];
  const visit = (command) => {
    let help = "";
    command.configureOutput({ writeOut: (part) => (help += part) }).outputHelp();
    if (!/\nExamples:\n {2}.*diag /.test(help)) lacking.push(command.name());
    for (const child of command.createHelp().visibleCommands(command)) if (child.name() !== "help") visit(child);
  };
  const program = createProgram({});
  await loadTools(program, ["flight", "tensor", "att", "bench", "probe"], {});
  visit(program);
  expect(lacking).toEqual([]);
});

describe("standard output that cannot be written", () => {
  const analyze = [...diagCommand(), "flight", "analyze", join(DEMO, "flight"), "--json"];

  test("a closed pipe is silent, and keeps the verdict's exit code", async () => {
    const child = spawn(analyze[0], analyze.slice(1), { stdio: ["ignore", "pipe", "pipe"] });
    child.stdout.destroy();
    expect(await Promise.all([text(child.stderr), once(child, "exit")])).toEqual(["", [1, null]]);
  });

  test.runIf(process.platform === "linux")("a full disk exits 2 with one line", () => {
    const output = execFileSync("sh", ["-c", `${shellWords(analyze)} 2>&1 >/dev/full; echo $?`], { encoding: "utf8" });
    expect(output).toMatch(/^diag: cannot write to standard output: .*no space.*\n2\n$/);
  });
});

describe("diag PATH", () => {
  function folderWith(files) {
    const folder = scratchDir();
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(join(folder, name, ".."), { recursive: true });
      writeFileSync(join(folder, name), content);
    }
    return folder;
  }

  test.each([
    [["flight"], "flight analyze"],
    [["flight/trace_rank_0", "flight/trace_rank_1"], "flight analyze"],
    [["att/synthetic-before"], "att report"],
    [["att/synthetic-before", "att/synthetic-after/records.ndjson.gz"], "att diff"],
    [["probe/step-0.pt"], "tensor show"],
    [["probe/step-0.pt", "probe/step-500.pt"], "tensor compare"],
  ])("%j is for diag %s", async (paths, command) => {
    expect((await chooseCommand(paths.map((path) => join(DEMO, path)))).slice(0, 2).join(" ")).toBe(command);
  });

  test("benchmark results are compared, a folder of them followed, and a probe run checked", async () => {
    const results = folderWith({ "a.json": '\ufeff{\r\n "results": [ { "command": "true", "mean": 1 } ] }' });
    const chosen = await Promise.all(
      [join(results, "a.json"), results, folderWith({ "probe-run.json": "" })].map((path) => chooseCommand([path])),
    );
    expect(chosen.map((args) => args[1])).toEqual(["compare", "history", "check"]);
  });

  test("what could be several things, or lacks something, says what it could be", async () => {
    const mixed = folderWith({ "logs/events.out.tfevents.1": "" });
    cpSync(join(DEMO, "flight"), join(mixed, "dumps"), { recursive: true });
    await expect(chooseCommand([mixed])).rejects.toThrow(
      /could be another tool's logs .*--out RUN\) or flight-recorder dumps \(diag flight analyze/,
    );
    await expect(chooseCommand([join(DEMO, "probe")])).rejects.toThrow(/could be tensors .* TARGET\)$/);
    await expect(chooseCommand([folderWith({ "notes.txt": "hello" })])).rejects.toThrow("does not look like");
  });

  test("the tool runs with the flags that follow, and stderr names it", async () => {
    const { exitCode, stdout, stderr } = await runDiag(["flight/", "--json"], { cwd: DEMO });
    expect([exitCode, JSON.parse(stdout).status, stderr]).toEqual([
      1,
      "fault",
      "Running: diag flight analyze flight/\n",
    ]);
  });
});

test("doctor finds what is on PATH, and says how to get the rest", async () => {
  const bin = scratchDir();
  writeFileSync(join(bin, "perf"), "", { mode: 0o755 });
  const { exitCode, stdout } = await runDiag(["doctor"], { env: { PATH: bin } });
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/^perf +yes /m);
  expect(stdout).toMatch(/^valgrind +no +bench: -t callgrind +apt-get install valgrind$/m);
});

test("bash completes commands, flags and their choices", async () => {
  const { stdout: script } = await runDiag(["completion", "bash"]);
  const offers = (line) =>
    `COMP_WORDS=(diag ${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _diag; echo "\${COMPREPLY[*]}"`;
  const lines = ["fl", "bench ''", "probe add run --ke", "probe add --kind ''", "flight analyze ''"];
  const typed = [`diag() { ${shellWords(diagCommand())} "$@"; }`, script, ...lines.map(offers)].join("\n");
  expect(execFileSync("bash", ["-c", typed], { encoding: "utf8" }).split("\n")).toEqual([
    "flight",
    "run exec compare history bisect help",
    "--key --keep-raw",
    "image video array",
    "",
    "",
  ]);
});
