import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { benchReportSchema } from "@diag/bench-runner";
import { describeWith, diagCommand, programPath, runDiag, scratchDir } from "@diag/testing";
import { expect, test, vi } from "vitest";

function folderWith(files) {
  const cwd = scratchDir();
  mkdirSync(join(cwd, "suite"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  return cwd;
}

const lines = (path) => (existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : []);
const isAlive = (pid) => existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));

describeWith(["python3"], "diag bench run on a Python suite", () => {
  const cwdWithSuite = () => folderWith({ "suite/a.py": "def run(): pass", "suite/b.py": "def run(): pass" });
  const twoPythons = () => ["-i", programPath("python3"), "-i", "python3", "-p", "suite", "-p", "suite", "-n", "plain"];

  test("prints the original's JSON, with argparse's spellings of flags", async () => {
    const args = [
      "bench",
      "run",
      ...twoPythons(),
      "--too=time",
      "-a=",
      "-a=-O",
      "--benchmark-args=",
      "--js",
      "-r",
      "2",
      "--min-time",
      "0.01",
    ];
    const { exitCode, stdout } = await runDiag(args, { cwd: cwdWithSuite() });
    const row = (benchmark, interpreter) => ({
      benchmark,
      interpreter,
      time_sec: expect.any(Number),
      num_iters: expect.stringMatching(/^\d+$/),
      num_repetitions: "2",
    });
    expect([exitCode, JSON.parse(stdout)]).toEqual([
      0,
      [row("a", "plain"), row("b", "plain"), row("a", "python3"), row("b", "python3")],
    ]);
  });

  test("prints the original's table, and then the verdicts", async () => {
    const { stdout } = await runDiag(["bench", "run", "-t", "time", ...twoPythons(), "-r", "2", "--min-time", "0.01"], {
      cwd: cwdWithSuite(),
    });
    const [table, verdicts] = stdout.split("\n\n");
    expect(table.split("\n").map((line) => line.split(/ *\|/).slice(1, 3).join(" "))).toEqual([
      "benchmark interpreter",
      expect.stringMatching(/^-+ -+$/),
      "b plain",
      "b python3",
      "a plain",
      "a python3",
    ]);
    expect(verdicts).toMatch(/^Of 2 comparisons with "plain"/);
  });
});

test("a failed benchmark exits 1, with its row and its stderr", async () => {
  const cwd = folderWith({ "suite/bad.mjs": "console.error('it broke'); process.exit(4)" });
  const { exitCode, stdout, stderr } = await runDiag(
    ["bench", "run", "-t", "time", "-i", "node", "-p", "suite", "--json"],
    { cwd },
  );
  expect([exitCode, JSON.parse(stdout)]).toEqual([
    1,
    [{ benchmark: "bad", interpreter: "node", error: "exited with 4" }],
  ]);
  expect(stderr).toContain("it broke");
});

test("slower exits 1 from exec only with --fail-if-slower, and from compare always", async () => {
  const cwd = scratchDir();
  const exec = ["bench", "exec", "sleep {t}", "-L", "t", "0.001,0.1", "--runs", "8"];
  const outputs = [
    "--save",
    "run.json",
    "--export-csv",
    "run.csv",
    "--export-markdown",
    "run.md",
    "--html",
    "run.html",
  ];
  const plain = await runDiag([...exec, ...outputs, "--json"], { cwd });
  expect(benchReportSchema.parse(JSON.parse(plain.stdout)).comparisons).toMatchObject([
    { baseline: "sleep 0.001", candidate: "sleep 0.1", verdict: "slower" },
  ]);
  const gated = await runDiag([...exec, "--fail-if-slower"]);
  const compared = await runDiag(["bench", "compare", "run.json"], { cwd });
  expect([plain.exitCode, gated.exitCode, compared.exitCode]).toEqual([0, 1, 1]);
  expect(gated.stdout).toMatch(/^"sleep 0.1" is slower than "sleep 0.001"/);
  expect(compared.stdout).toMatch(/\| sleep 0.1 \|.*\| slower \|/);
  for (const name of ["run.csv", "run.md", "run.html"])
    expect(readFileSync(join(cwd, name), "utf8")).toContain("sleep 0.1");
  expect((await runDiag(["bench", "history", "run.json", "run.json"], { cwd })).stdout).toMatch(
    /^No change stands out/,
  );
});

test.each([
  ["SIGINT", 130],
  ["SIGKILL", null],
])(
  "after %s nothing runs on, finished samples survive, and --resume takes only the rest",
  async (signal, expectedCode) => {
    const cwd = scratchDir();
    const hangsOnce = 'echo $$ >>pids; if [ "$(wc -l <pids)" = 4 ]; then sleep 60; fi';
    const args = ["bench", "exec", hangsOnce, "--runs", "5", "--save", "run.json", "--json"];
    const [program, ...first] = diagCommand();
    const child = spawn(program, [...first, ...args], { cwd, stdio: "ignore", env: { ...process.env, TMPDIR: cwd } });
    await vi.waitFor(() => expect(lines(join(cwd, "pids"))).toHaveLength(4), 60_000);
    child.kill(signal);
    expect((await once(child, "exit"))[0]).toBe(expectedCode);
    await vi.waitFor(() => expect(lines(join(cwd, "pids")).filter(isAlive)).toEqual([]), 10_000);

    const { stdout } = await runDiag([...args, "--resume"], { cwd });
    expect([JSON.parse(stdout).results[0].wallSeconds.length, lines(join(cwd, "pids")).length]).toEqual([5, 6]);
  },
);

describeWith(["git"], "diag bench --git", () => {
  function repository() {
    const cwd = folderWith({
      "suite/wait.mjs":
        "import { readFileSync } from 'node:fs';\nconst ms = 1000 * readFileSync('built');\nexport const run = () => new Promise((done) => setTimeout(done, ms));",
    });
    const git = (...args) =>
      execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.invalid", ...args], {
        cwd,
        encoding: "utf8",
      });
    git("init", "--quiet");
    for (const delay of ["0.001", "0.1"]) {
      writeFileSync(join(cwd, "delay"), delay);
      git("add", ".");
      git("commit", "--quiet", "-m", delay);
    }
    return { cwd, git };
  }

  test("builds each revision once in its own worktree, and compares them", async () => {
    const [{ cwd, git }, cache] = [repository(), scratchDir()];
    const range = [
      "--git",
      "HEAD~1..HEAD",
      "--build",
      `cp delay built; echo >>${cache}/builds`,
      "--cache-dir",
      cache,
      "--runs",
      "6",
      "--fail-if-slower",
    ];
    const exec = await runDiag(["bench", "exec", "sleep $(cat built)", ...range, "--json"], { cwd });
    expect(JSON.parse(exec.stdout).comparisons).toMatchObject([
      { baseline: "HEAD~1", candidate: "HEAD", verdict: "slower" },
    ]);
    const run = await runDiag(
      ["bench", "run", "-t", "time", "-i", "node", "-p", "suite", "--min-time", "0.001", ...range],
      { cwd },
    );
    expect(run.stdout).toContain('"HEAD" is slower than "HEAD~1" on "wait"');
    expect([exec.exitCode, run.exitCode, lines(join(cache, "builds")).length, git("status", "--short")]).toEqual([
      1,
      1,
      2,
      "",
    ]);
  });

  test("a failed build or an unknown revision exits 2, and leaves no worktree", async () => {
    const { cwd, git } = repository();
    const exec = (...args) =>
      runDiag(["bench", "exec", "true", "--cache-dir", scratchDir(), "--git", ...args], { cwd });
    expect(await exec("HEAD~1..", "--build", "echo no rule >&2; exit 2")).toEqual({
      exitCode: 2,
      stdout: "",
      stderr: "diag: HEAD~1: the build exited with 2: no rule\n",
    });
    expect((await exec("nope..HEAD")).stderr).toMatch(/^diag: nope: no such commit/);
    expect(git("worktree", "list").trim().split("\n")).toHaveLength(1);
  });
});

test.each([
  [["run", "-t", "time", "-i", "node", "-p", "absent"], /absent: no such file or folder/],
  [["run", "-t", "time", "-i", "node", "-p", "suite"], /suite: holds no benchmark/],
  [["run", "-t", "time", "-i", "node", "-i", "node", "-p", "suite"], /one --path for each --interpreter/],
  [["compare", "empty.json", "empty.json"], /empty.json: the file is empty/],
  [["exec", "true", "-P", "n", "1"], /takes a name and two numbers/],
])("diag bench %j exits 2 with one line", async (args, cause) => {
  const { exitCode, stdout, stderr } = await runDiag(["bench", ...args], { cwd: folderWith({ "empty.json": "" }) });
  expect([exitCode, stdout, stderr.split("\n")]).toEqual([2, "", [expect.stringMatching(cause), ""]]);
});
