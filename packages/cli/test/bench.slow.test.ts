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
      time_sec_samples: expect.stringMatching(/^\S+ \S+$/),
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

test("compare takes one side from standard input, here as a tarball", () => {
  const file = (time) => JSON.stringify({ results: [{ command: "a", times: [time, time * 1.001, time * 1.002] }] });
  const cwd = folderWith({ "old.json": file(2), "new.json": file(1) });
  const [[program, ...first], input] = [diagCommand(), execFileSync("tar", ["-cz", "new.json"], { cwd })];
  const stdout = execFileSync(program, [...first, "bench", "compare", "old.json", "-", "--json"], { cwd, input });
  expect(JSON.parse(stdout).comparisons).toMatchObject([{ verdict: "faster", ratio: expect.closeTo(0.5) }]);
});

test("-N runs the command without a shell", async () => {
  const { exitCode, stderr } = await runDiag(["bench", "exec", "-N", "test $UNSET", "-r", "1"]);
  expect([exitCode, stderr]).toEqual([0, ""]);
});

test.each([
  ["exec true -r 2 --fail-if-slower"],
  ["exec true true -r 1 --fail-if-slower"],
  ["compare zeros.json"],
  ["history one.json one.json --fail-if-slower"],
])("the gate of %s checks nothing, and so fails", async (line) => {
  const file = (...times) => JSON.stringify({ results: times.map((time) => ({ command: "a", times: [time] })) });
  const cwd = folderWith({ "zeros.json": file(0, 1), "one.json": file(1) });
  expect(await runDiag(["bench", ...line.split(" ")], { cwd })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/^diag: the gate fails, since no /),
  });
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

  const exec = async (cwd, command, ...args) => {
    const flags = ["--runs", "2", "--json", "--fail-if-slower", "--cache-dir", scratchDir()];
    const { exitCode, stdout } = await runDiag(["bench", "exec", command, ...flags, ...args], { cwd });
    const { comparisons, warnings } = JSON.parse(stdout);
    return { exitCode, withheld: comparisons[0].withheld, codes: warnings.map(({ code }) => code) };
  };

  test("a run that reads nothing that differs between the revisions has no verdict, and fails the gate", async () => {
    const [{ cwd }, installed] = [repository(), join(scratchDir(), "link")];
    const range = ["--margin", "1000", "--git", "HEAD~1..HEAD"];
    const sameCode = { exitCode: 1, withheld: "same_code" };
    expect(await exec(cwd, `cat suite/wait.mjs ${cwd}/delay`, ...range)).toMatchObject(sameCode);
    expect(await exec(cwd, `cat ${installed}`, ...range, "--build", `ln -sf $PWD/delay ${installed}`)).toMatchObject(
      sameCode,
    );
    expect(await exec(cwd, "cat delay", ...range)).toMatchObject({ exitCode: 0, withheld: undefined });
    writeFileSync(join(cwd, "delay"), "9");
    expect(await exec(cwd, "cat delay", "--git", "HEAD..HEAD")).toMatchObject({
      ...sameCode,
      codes: expect.arrayContaining(["uncommitted"]),
    });
  });

  test("a changed module that neither side read is named, though another change was run", async () => {
    const { cwd, git } = repository();
    writeFileSync(join(cwd, "library.py"), "");
    git("add", ".");
    git("commit", "--quiet", "-m", "library");
    expect((await exec(cwd, "cat delay", "--git", "HEAD~2..HEAD")).codes).toContain("changes_not_run");
  });

  test("a change to prose alone passes the gate", async () => {
    const { cwd, git } = repository();
    writeFileSync(join(cwd, "README.md"), "words");
    git("add", ".");
    git("commit", "--quiet", "-m", "words");
    expect(await exec(cwd, "cat delay", "--margin", "1000", "--git", "HEAD~1..HEAD")).toMatchObject({
      exitCode: 0,
      codes: expect.arrayContaining(["no_code_changed"]),
    });
  });

  test.each([["--all"], ["delay"]])("in a hook of git commit %s, neither we nor the build touch the commit", (what) => {
    const { cwd, git } = repository();
    const diag = [
      ...diagCommand(),
      "bench",
      "exec",
      "git reset -q",
      "--git",
      "HEAD~1..HEAD",
      "--build",
      "git reset -q --hard",
      "-r",
      "1",
      "--cache-dir",
      scratchDir(),
    ];
    writeFileSync(join(cwd, "pre-commit"), `#!/bin/sh\n'${diag.join("' '")}'`, { mode: 0o755 });
    writeFileSync(join(cwd, "delay"), "edited");
    git("-c", `core.hooksPath=${cwd}`, "commit", "--quiet", "-m", "edit", what);
    expect(git("show", "HEAD:delay")).toBe("edited");
  });

  test("history follows ancestry where dates run backwards: from the files, or for older ones the repository", async () => {
    const [{ cwd, git }, results] = [repository(), scratchDir()];
    const ids = [];
    for (const [index, day] of ["03", "02", "02"].entries()) {
      vi.stubEnv("GIT_COMMITTER_DATE", `2099-01-${day}T00:00:00Z`);
      git("commit", "--quiet", "--allow-empty", "-m", day);
      vi.unstubAllEnvs();
      ids.push(git("rev-parse", "HEAD").trim());
      await runDiag(["bench", "exec", "true", "-r", "2", "--save", join(results, `${index}.json`)], { cwd });
    }
    const order = async (cwd) =>
      JSON.parse((await runDiag(["bench", "history", results, "--json"], { cwd })).stdout).tracks[0].points.map(
        ({ commit }) => commit,
      );
    expect(await order(results)).toEqual(ids);
    for (const path of ids.map((_, index) => join(results, `${index}.json`))) {
      writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, "utf8")), lineages: undefined }));
    }
    expect(await order(cwd)).toEqual(ids);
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
