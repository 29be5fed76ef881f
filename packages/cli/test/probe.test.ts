import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { addedSchema, runCheckSchema } from "@diag/probe";
import { diagCommand, runDiag, scratchDir } from "@diag/testing";
import { expect, onTestFinished, test } from "vitest";

const batchAt = (step) => fileURLToPath(new URL(`../assets/demo/probe/step-${step}.pt`, import.meta.url));
const add = (cwd, step, ...flags) =>
  runDiag(["probe", "add", "run", batchAt(step), "--key", "samples", "--kind", "image", "--step", step, ...flags], {
    cwd,
  });

test("add, check, export, sync and prune work on one run, as text and as JSON", async () => {
  const cwd = scratchDir();
  const probe = (...args) => runDiag(["probe", ...args], { cwd });
  const added = addedSchema.parse(
    JSON.parse((await add(cwd, "0", "--json", "--format", "png", "--range=-1,1", "--layout", "bchw")).stdout),
  );
  expect(added.files.map((file) => [file.slice(-4), existsSync(join(cwd, "run", file))])).toEqual(
    new Array(4).fill([".png", true]),
  );
  expect(await probe("check", "run")).toEqual({
    exitCode: 0,
    stdout:
      "Nothing is wrong in 1 save (step 0) on 1 rank. Checked 4 pictures for non_finite, blank, collapsed and out_of_range. So few saves are little to go on: a slow or moderate change, or one between saves, would not show.\n",
    stderr: "",
  });
  expect(await probe("check", "run", "--ignore", "samples")).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/^Undecided: nothing was checked in 1 save \(step \d+\) on 1 rank.\n/),
  });

  expect((await add(cwd, "1000")).stdout).toMatch(/^Added 4 pictures, read as BCHW with values in \[-1, 1\]/);
  const checked = await probe("check", "run", "--json");
  expect([checked.exitCode, runCheckSchema.parse(JSON.parse(checked.stdout)).findings]).toMatchObject([
    1,
    [{ kind: "non_finite", firstStep: 1000 }],
  ]);
  expect((await probe("export", "run", "--out", "gallery")).stdout).toBe(
    "Exported 2 steps with 9 files. Open gallery/index.html in a browser.\n",
  );
  expect((await probe("sync", "run", "copy")).stdout).toMatch(/^Copied 12 files of 2 steps to copy/);
  expect((await probe("encode", "run")).stdout).toBe("Nothing in run awaits encoding.\n");

  expect((await probe("prune", "run", "--keep-last", "1")).stdout).toMatch(/would go:\n {2}train: 0\n$/);
  expect(await probe("prune", "run", "--keep-last", "1", "--yes")).toMatchObject({
    stderr: expect.stringContaining("would go"),
    stdout: expect.stringMatching(/^Deleted 1 step/),
  });
  expect(readdirSync(join(cwd, "run/train"))).toEqual(["step-1000"]);
});

test("view prints its address, serves the run, and stops on Ctrl-C", async () => {
  const cwd = scratchDir();
  await add(cwd, "0");
  const [program, ...first] = diagCommand();
  const child = spawn(program, [...first, "probe", "view", "run"], { cwd, stdio: ["ignore", "pipe", "ignore"] });
  onTestFinished(() => child.kill());
  const [url] = /http:\/\/127\.0\.0\.1:\d+\//.exec(String(await once(child.stdout, "data")));
  expect(await (await fetch(url)).text()).toContain('"steps":{"train":[0]}');
  child.kill("SIGINT");
  expect((await once(child, "exit"))[0]).toBe(0);
});

test("check --exec follows the run, and runs its command at the first finding", async () => {
  const cwd = scratchDir();
  await add(cwd, "0");
  const following = runDiag(["probe", "check", "run", "--json", "--exec", "echo $DIAG_KIND at $DIAG_STEP"], { cwd });
  await add(cwd, "1000");
  const { exitCode, stdout, stderr } = await following;
  expect([exitCode, JSON.parse(stdout).status, stderr.split("\n").at(-2)]).toEqual([1, "fault", "non_finite at 1000"]);
});

test("python prints the writer", async () => {
  expect((await runDiag(["probe", "python"])).stdout).toContain("class ProbeData:");
});

test.each([
  [["add", "run", "absent.pt", "--key", "k", "--kind", "image"], /absent.pt: no such file/],
  [["add", "run", "empty.npy", "--key", "k", "--kind", "image"], /empty.npy: the file is empty/],
  [["add", "run", "text.pt", "--key", "k", "--kind", "image"], /text.pt: is not a torch.save/],
  [["add", "run", "text.pt", "--key", "k", "--kind", "image", "--range=1,0"], /Expected LOW,HIGH/],
  [["export", "absent", "--out", "gallery"], /absent: no such file/],
  [["check", "."], /not a probe run/],
  [["import", "text.pt", "--out", "run"], /text.pt: is not a TensorBoard event file/],
])("diag probe %j exits 2 with one line", async (args, cause) => {
  const cwd = scratchDir();
  writeFileSync(join(cwd, "empty.npy"), "");
  writeFileSync(join(cwd, "text.pt"), "some text that is no tensor");
  const { exitCode, stdout, stderr } = await runDiag(["probe", ...args], { cwd });
  expect([exitCode, stdout, stderr.split("\n")]).toEqual([2, "", [expect.stringMatching(cause), ""]]);
});
