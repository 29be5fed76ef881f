import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { benchBisectionSchema } from "@diag/bench-runner";
import { shellWords } from "@diag/terminal";
import { describeWith, diagCommand, runDiag, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";

// The benchmark prints its cost, so that no test depends on a clock.
const COST = ["--minimize", "cost=(\\d+)"];

function repository(...costs) {
  const cwd = scratchDir();
  const config = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "protocol.file.allow=always"];
  const git = (...args) => execFileSync("git", [...config, ...args], { cwd, encoding: "utf8", stdio: "pipe" }).trim();
  git("init", "--quiet", "-b", "main");
  for (const [index, cost] of costs.entries()) {
    writeFileSync(join(cwd, "cost"), String(cost));
    git("add", ".");
    git("commit", "--quiet", "--allow-empty", "-m", `commit ${index}`);
  }
  return { cwd, git, cache: scratchDir() };
}

async function compare({ cwd, cache }, command, args, env = {}) {
  const all = ["bench", "exec", command, ...COST, "--runs", "2", "--json", "--cache-dir", cache, "--git", ...args];
  const { stdout, stderr } = await runDiag(all, { cwd, env });
  return stdout ? JSON.parse(stdout).comparisons[0].ratio.toFixed(2) : stderr;
}

describeWith(["git"], "diag bench with git", () => {
  test("uncommitted edits are measured, and stay as they are", async () => {
    const repo = repository(10);
    writeFileSync(join(repo.cwd, "cost"), "30");
    expect(await compare(repo, "cat cost", ["main...HEAD", "--uncommitted"])).toBe("3.00");
    expect([repo.git("diff", "--name-only"), repo.git("diff", "--cached")]).toEqual(["cost", ""]);
  });

  test("each side has its own commit of a submodule", async () => {
    const [library, repo] = [repository(10, 20), repository(1)];
    repo.git("submodule", "add", library.cwd, "library");
    for (const revision of ["HEAD~1", "main"]) {
      repo.git("-C", "library", "checkout", "--quiet", revision);
      repo.git("commit", "--quiet", "--all", "-m", revision);
    }
    expect(await compare(repo, "cat library/cost", ["HEAD~1..HEAD"])).toBe("2.00");
  });

  test("a submodule that the checkout lacks is fetched, and the repository keeps no trace", async () => {
    const [library, repo] = [repository(10, 20), repository(1)];
    repo.git("submodule", "add", library.cwd, "library");
    for (const revision of ["HEAD~1", "main"]) {
      repo.git("-C", "library", "checkout", "--quiet", revision);
      repo.git("commit", "--quiet", "--all", "-m", revision);
    }
    repo.git("submodule", "deinit", "--force", "library");
    const traces = () => [repo.git("worktree", "list"), repo.git("config", "--local", "--list")];
    const before = traces();
    const env = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "protocol.file.allow", GIT_CONFIG_VALUE_0: "always" };
    expect(await compare(repo, "cat library/cost", ["HEAD~1..HEAD"], env)).toBe("2.00");
    expect(traces()).toEqual(before);
  });

  test("git works in a build of a shallow clone", async () => {
    const [origin, cwd] = [repository(1, 10, 20), scratchDir()];
    origin.git("clone", "--quiet", "--depth=2", `file://${origin.cwd}`, cwd);
    const build = ["--build", "git diff --exit-code HEAD && git show HEAD:cost > built"];
    expect(await compare({ ...origin, cwd }, "cat built", ["HEAD~1..HEAD", ...build])).toBe("2.00");
  });

  test("a build made with other flags is not used, and a failed one shows its stdout", async () => {
    const repo = repository(1, 2);
    const build = ["--build", "echo $MY_FLAG > built"];
    await compare(repo, "cat built", ["HEAD~1..HEAD~1", ...build], { MY_FLAG: "10" });
    expect(await compare(repo, "cat built", ["HEAD~1..HEAD", ...build], { MY_FLAG: "50" })).toBe("1.00");
    const said = await compare(repo, "true", ["HEAD~1..HEAD", "--build", "echo a.ts: error TS1; seq 9; exit 2"]);
    expect(said).toContain("a.ts: error TS1");
    expect(readFileSync(/is in (.*)/.exec(said)[1], "utf8")).toContain("\n9\n");
  });

  test("bisect passes over a broken commit, and resumes where it was stopped", async () => {
    const { cwd, git, cache } = repository(100, 100, 100, 100, "broken", 100, 130, 130, 130);
    const [runs, saved] = [join(cache, "runs"), join(cache, "search.json")];
    // A failure of the good end's 15th run stops the first search.
    const command = `echo >>${runs}; test $(wc -l <${runs}) != 15 && cat cost`;
    const flags = ["--build", "grep -q 0 cost", "--cache-dir", cache, "--resume", saved, ...COST];
    const bisect = (...more) =>
      runDiag(["bench", "bisect", "HEAD~8", "main", ...flags, ...more, "--", "sh", "-c", command], { cwd });
    expect((await bisect()).exitCode).toBe(2);
    const { exitCode, stdout } = await bisect("--json");
    expect([exitCode, benchBisectionSchema.parse(JSON.parse(stdout))]).toMatchObject([
      1,
      {
        status: "found",
        culprit: { id: git("rev-parse", "HEAD~2") },
        step: { ratio: expect.closeTo(1.3) },
        skipped: [{ subject: "commit 4" }],
      },
    ]);
    const before = readFileSync(runs, "utf8");
    expect((await bisect()).stdout).toMatch(/^\w{8} "commit 6" made it slower: \+30.0%.\n/);
    expect([readFileSync(runs, "utf8"), git("status", "--short", "--branch")]).toEqual([before, "## main"]);
  });

  test.each([
    [104, 0, "equivalent"],
    [120, 1, "slower"],
  ])("the docs' gate gives a cost of %i the exit code %i, and a summary", (cost, status, verdict) => {
    const { cwd, git, cache } = repository(100, cost);
    git("update-ref", "refs/remotes/origin/main", "HEAD~1");
    const docs = readFileSync(new URL("../../../docs/bench.md", import.meta.url), "utf8");
    const step = /- name: Benchmark\n +run: \|\n(.*?)```/s.exec(docs)[1];
    const script = `diag() { ${shellWords(diagCommand([]))} "$@" ${shellWords(COST)}; }\n${step}`
      .replace("./app --check", "cat built")
      .replace("--build make", "--build 'cp cost built'");
    const summary = join(cache, "summary");
    const env = { ...process.env, GITHUB_BASE_REF: "main", GITHUB_STEP_SUMMARY: summary, XDG_CACHE_HOME: cache };
    expect(spawnSync("bash", ["-e", "-c", script], { cwd, env }).status).toBe(status);
    expect(readFileSync(summary, "utf8")).toMatch(new RegExp(`\\| 100 \\| ${cost} \\|.*\\| ${verdict} \\|`));
  });
});

test("hyperfine's flags for a reference, exit codes and exports work", async () => {
  const cwd = scratchDir();
  const flags =
    "-r 2 --style none -u microsecond --sort mean-time --ignore-failure=3 --export-json - --export-orgmode t.org";
  const args = [
    "bench",
    "exec",
    ...flags.split(" "),
    "--reference",
    "true",
    "--reference-name",
    "base",
    "-L",
    "n",
    "3,4",
  ];
  const { exitCode, stdout } = await runDiag([...args, "exit {n}"], { cwd });
  expect([exitCode, JSON.parse(stdout).results]).toMatchObject([
    1,
    [
      { command: "base", exit_codes: [0, 0] },
      { command: "exit 3", exit_codes: [3, 3], parameters: { n: "3" } },
    ],
  ]);
  expect(readFileSync(join(cwd, "t.org"), "utf8")).toContain("Mean [µs]");
});
