import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeWith, diagCommand, programPath, runDiag, scratchDir } from "@diag/testing";
import { expect, onTestFinished, test } from "vitest";
import { scoreOf, torchrun, VIEWS } from "../../flight-recorder/test/support/workloads.ts";

/** Starts `diag flight run`, and gives a function that waits until its stderr matches. */
function start(out, flags, command) {
  const [program, ...first] = diagCommand();
  const child = spawn(program, [...first, "flight", "run", "--out", out, ...flags, "--", ...command], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  const closed = once(child, "close");
  onTestFinished(() => {
    child.kill();
    return closed;
  });
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text) => {
    stderr += text;
  });
  const shows = (pattern) => expect.poll(() => stderr, { timeout: 200_000, interval: 200 }).toMatch(pattern);
  return { child, closed, shows };
}

test("run passes on the job's output and exit code, even where its folder cannot be made", async () => {
  const file = join(scratchDir(), "a file");
  writeFileSync(file, "mine");
  const job = ["--", "sh", "-c", "echo out; echo err >&2; exit 7"];
  expect(await runDiag(["flight", "run", "--out", file, ...job])).toMatchObject({
    exitCode: 7,
    stdout: "out\n",
    stderr: expect.stringMatching(/^err\ndiag: .*a file/),
  });
  expect(readFileSync(file, "utf8")).toBe("mine");
  expect(await runDiag(["flight", "run", "--out", scratchDir(), "--", "echo", "out"])).toEqual({
    exitCode: 0,
    stdout: "out\n",
    stderr: "",
  });
});

test("run passes on a signal", async () => {
  const script = 'trap "exit 9" USR2; echo ready >&2; while :; do sleep 0.1; done';
  const { child, closed, shows } = start(scratchDir(), [], ["sh", "-c", script]);
  await shows("ready");
  child.kill("SIGUSR2");
  expect(await closed).toEqual([9, null]);
});

describeWith(["python3"], "flight env", () => {
  test("is read by a shell, serves an older PyTorch, and keeps the user's own sitecustomize", async () => {
    const [out, own] = [join(scratchDir(), "it's $HOME"), scratchDir()];
    writeFileSync(join(own, "sitecustomize.py"), 'print("mine")');
    mkdirSync(join(own, "torch-2.6.0.dist-info"));
    const { stdout } = await runDiag(["flight", "env", "--out", out], { env: { PYTHONPATH: own } });
    const script = `${stdout}python3 -B -c 'import os, threading; print(os.listdir(os.environ["DIAG_FLIGHT_DIR"]), threading.enumerate()[1].name, os.environ["TORCH_NCCL_TRACE_BUFFER_SIZE"])'`;
    expect(execFileSync("sh", ["-c", script], { encoding: "utf8" })).toBe("mine\n['timeout'] diag-flight 2000\n");
  });
});

describeWith(["torch", "py-spy"], "a real job under flight run", () => {
  test("that stalls is judged before its timeout, and by flight stacks", async () => {
    const { child, shows } = start(
      scratchDir(),
      ["--stall", "3"],
      torchrun(programPath("torch"), "pipeline", "stall", 1, 600),
    );
    await shows(/has stalled.*\nRank 1 .*never issued[\s\S]*load_batch/);
    const saved = join(scratchDir(), "node0.txt");
    const { stdout } = await runDiag([
      "flight",
      "stacks",
      "--pid",
      String(child.pid),
      "--save-stacks",
      saved,
      "--json",
    ]);
    const expected = { status: "undecided", suspectRanks: [1], worldSize: 3 };
    expect(JSON.parse(stdout)).toMatchObject(expected);
    expect(JSON.parse((await runDiag(["flight", "analyze", saved, "--json"])).stdout)).toMatchObject(expected);
  }, 300_000);

  test("that raises is judged at its end, and no part of the evidence misleads", async () => {
    const out = scratchDir();
    const { closed, shows } = start(out, [], torchrun(programPath("torch"), "ddp", "exception", 2, 600));
    expect(await closed).toEqual([1, null]);
    await shows(/the job failed.*\nRank 2 .*crashed: ValueError: sample 4113 has no label/);
    const [folder] = globSync(join(out, "run_*"));
    for (const view of Object.keys(VIEWS)) expect(await scoreOf(folder, view, "exception", 2)).not.toBe("WRONG");
  }, 300_000);
});
