// Every command that writes, on a full disk and under a kill. Paths have spaces and non-ASCII letters throughout.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, watch } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { diagCommand, runDiag, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";

const [IN, OUT] = ["my inputs é", "my outputs 雪"];
const addPictures = (run) => [
  "probe",
  "add",
  run,
  `${IN}/probe/step-0.pt`,
  "--key",
  "k",
  "--kind",
  "image",
  "--format",
  "png",
];

const WRITERS = {
  "flight's page": ["flight", "analyze", `${IN}/flight`, "--html", `${OUT}/page.html`],
  "flight's tables": ["flight", "analyze", `${IN}/flight`, "-o", `${OUT}/tables.json`],
  "flight's trace": ["flight", "analyze", `${IN}/flight`, "--perfetto", `${OUT}/trace.json`],
  "tensor's page": ["tensor", "compare", `${IN}/tensor/baseline`, `${IN}/tensor/target`, "--html", `${OUT}/page.html`],
  "tensor's picture": [
    "tensor",
    "compare",
    `${IN}/tensor/baseline`,
    `${IN}/tensor/target`,
    "--visualize-per-token",
    `${OUT}/tokens.png`,
  ],
  "att's directory": ["att", "convert", `${IN}/att/synthetic-before`, "--out", OUT],
  "att's records": ["att", "decode", `${IN}/att/synthetic-before`, "--out", OUT],
  "att's page": ["att", "report", `${IN}/att/synthetic-before`, "--html", `${OUT}/page.html`],
  "att's trace": ["att", "report", `${IN}/att/synthetic-before`, "--perfetto", `${OUT}/trace.json`],
  "bench's page": ["bench", "compare", `${IN}/saved.json`, "--html", `${OUT}/page.html`],
  "probe's gallery": ["probe", "export", `${IN}/run`, "--out", `${OUT}/gallery`],
};

/** A hash of each file that a reader would see. Hidden names are drafts. */
function visibleFiles(folder) {
  const names = readdirSync(folder, { recursive: true }).filter(
    (name) => !/(^|\/)\./.test(name) && statSync(join(folder, name)).isFile(),
  );
  return Object.fromEntries(
    names.map((name) => [
      name,
      createHash("sha256")
        .update(readFileSync(join(folder, name)))
        .digest("hex"),
    ]),
  );
}

async function workFolder(needsRun) {
  const cwd = scratchDir();
  const inPackages = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
  cpSync(inPackages("cli/assets/demo"), join(cwd, IN), { recursive: true });
  cpSync(inPackages("bench-runner/test/fixtures/saved/version-1.json"), join(cwd, IN, "saved.json"));
  mkdirSync(join(cwd, OUT));
  if (needsRun) await runDiag(addPictures(`${IN}/run`), { cwd });
  return cwd;
}

/** Runs with room for 1 kB in each file, which fails a write as a full disk does. */
async function onFullDisk(args, cwd) {
  const child = spawn("sh", ["-c", 'ulimit -f 2; exec "$@"', "sh", ...diagCommand(), ...args], {
    cwd,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const [stderr, [exitCode]] = await Promise.all([text(child.stderr), once(child, "exit")]);
  return { exitCode, stderr };
}

async function killedAtFirstWrite(args, cwd) {
  const [program, ...first] = diagCommand();
  const child = spawn(program, [...first, ...args], {
    cwd,
    stdio: "ignore",
    env: { ...process.env, TMPDIR: scratchDir() },
  });
  const watcher = watch(join(cwd, OUT), () => child.kill("SIGKILL"));
  await once(child, "exit");
  watcher.close();
}

test.each(Object.entries(WRITERS))(
  "%s stays whole through a full disk and a kill, and the inputs stay as they are",
  async (_, args) => {
    const cwd = await workFolder(args[0] === "probe");
    const inputs = visibleFiles(join(cwd, IN));
    expect((await runDiag(args, { cwd })).stderr).toBe("");
    const whole = visibleFiles(join(cwd, OUT));
    expect(whole).not.toEqual({});

    expect(await onFullDisk(args, cwd)).toEqual({
      exitCode: 2,
      stderr: expect.stringMatching(/^diag: .*outgrow the size that is allowed\n$/),
    });
    expect(readdirSync(join(cwd, OUT), { recursive: true }).filter((name) => name.includes(".diag-"))).toEqual([]);
    expect(visibleFiles(join(cwd, OUT))).toEqual(whole);

    await killedAtFirstWrite(args, cwd);
    // A folder is swapped by two renames, and between them it is absent. It is never a part.
    expect([whole, {}]).toContainEqual(visibleFiles(join(cwd, OUT)));
    expect(visibleFiles(join(cwd, IN))).toEqual(inputs);
  },
);

test("a full disk adds nothing to a probe run, and leaves a benchmark's earlier samples readable", async () => {
  const cwd = await workFolder(true);
  const before = visibleFiles(join(cwd, IN));
  expect((await onFullDisk(addPictures(`${IN}/run`), cwd)).exitCode).toBe(2);
  expect(visibleFiles(join(cwd, IN))).toEqual(before);

  const exec = ["bench", "exec", "true", "--runs", "30", "--save", `${OUT}/saved.json`, "--json"];
  expect(await onFullDisk(exec, cwd)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("saved.json") });
  expect(JSON.parse((await runDiag([...exec, "--resume"], { cwd })).stdout).results[0].wallSeconds).toHaveLength(30);
});
