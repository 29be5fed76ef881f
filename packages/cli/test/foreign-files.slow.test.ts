// Whatever lies in and around a command's output, the command changes no input and no file that diag did not write.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { runDiag, scratchDir } from "@diag/testing";
import * as fc from "fast-check";
import { expect, test } from "vitest";

const inPackages = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const add = (run, step) => `probe add ${run} in/probe/step-0.pt --key k --kind image --step ${step}`;
const TENSORS = "tensor compare in/tensor/baseline in/tensor/target";

/** Each command that writes, with what comes before it. Names that end in `.report` are the user's choice. */
const WRITERS = {
  "flight analyze": ["flight analyze in/flight --html out/a.report -o out/b.report --perfetto out/c.report"],
  "tensor compare": [
    `${TENSORS} --html out/a.report --report-path out/b.report --visualize-per-token out/c.report --viz-bundle-details --viz-output-dir out/viz`,
  ],
  "att convert": ["att convert in/att/synthetic-before --out out --source-root in/att"],
  "att convert --flat": ["att convert in/att/synthetic-before --out out/flat --flat"],
  "att decode": ["att decode in/att/synthetic-before --out out"],
  "att report": ["att report in/att/synthetic-before --html out/a.report --perfetto out/b.report"],
  "att diff": ["att diff in/att/synthetic-before in/att/synthetic-after --html out/a.report"],
  "bench exec": [
    "bench exec true --runs 2 --save out/a.report --export-csv out/b.report --export-markdown out/c.report --html out/d.report",
  ],
  "bench compare": ["bench compare in/saved.json --html out/a.report"],
  "bench history": ["bench history in/saved.json --html out/a.report"],
  "probe add": [add("out/run", 1)],
  "probe export": [add("in/run", 0), "probe export in/run --out out/gallery"],
  "probe sync": [add("in/run", 0), "probe sync in/run out/copy"],
  "probe encode": [add("out/run", 0), "probe encode out/run"],
  "probe prune": [add("out/run", 1), add("out/run", 2), "probe prune out/run --keep-last 1 --yes"],
  web: ["web --out out/site"],
  demo: ["demo --out out/demo"],
};

const contents = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true })
      .filter((name) => statSync(join(folder, name)).isFile())
      .map((name) => [name, readFileSync(join(folder, name), "latin1")]),
  );

/** Names that a careless rule would take for diag's own, from the name of one that is. */
const LOOK_ALIKES = [
  (name) => name,
  (name) => `${name}.bak`,
  (name) => `${name}.journal`,
  (name) => join(dirname(name), "notes.txt"),
  (name) => join(dirname(name), ".hidden"),
  (name) => join(dirname(name), "mine", basename(name)),
  (name) => name.replace(/\d+(?=\D*$)/, "7"),
  (name) => name.replace(/\d+/, "7"),
];
const plantings = fc.array(
  fc.tuple(fc.nat(), fc.constantFrom(...LOOK_ALIKES), fc.constantFrom("mine\n", '{"mine": 1}\n')),
  { minLength: 4, maxLength: 24, size: "max" },
);

test.each(Object.entries(WRITERS))("%s changes no foreign file and no input", async (name, lines) => {
  const [template, diag] = [scratchDir(), (line, cwd) => runDiag(line.split(" "), { cwd })];
  const [fresh, used] = [join(template, "fresh"), join(template, "used")];
  cpSync(inPackages("cli/assets/demo"), join(fresh, "in"), { recursive: true });
  cpSync(inPackages("bench-runner/test/fixtures/saved/version-1.json"), join(fresh, "in/saved.json"));
  mkdirSync(join(fresh, "out"));
  for (const line of lines.slice(0, -1)) await diag(line, fresh);
  cpSync(fresh, used, { recursive: true });
  expect((await diag(lines.at(-1), used)).exitCode).toBeLessThan(2);
  const written = Object.keys({ ...contents(join(fresh, "out")), ...contents(join(used, "out")) }).sort();
  expect(written).not.toEqual([]);

  for (const start of name === "demo" ? [used] : [fresh, used]) {
    await fc.assert(
      fc.asyncProperty(plantings, async (planting) => {
        const cwd = join(template, "trial");
        rmSync(cwd, { recursive: true, force: true });
        cpSync(start, cwd, { recursive: true });
        const planted = {};
        for (const [nth, lookAlike, text] of planting) {
          const file = lookAlike(written[nth % written.length]);
          if (existsSync(join(cwd, "out", file))) continue;
          mkdirSync(dirname(join(cwd, "out", file)), { recursive: true });
          writeFileSync(join(cwd, "out", file), text);
          planted[file] = text;
        }
        const inputs = contents(join(cwd, "in"));
        expect((await diag(lines.at(-1), cwd)).stderr).not.toContain("unexpected error");
        expect(contents(join(cwd, "out"))).toMatchObject(planted);
        expect(contents(join(cwd, "in"))).toEqual(inputs);
      }),
      { numRuns: Number(process.env.DIAG_FUZZ_RUNS ?? 2), endOnFailure: true },
    );
  }
});

test("bench --git changes nothing in the checkout, and no foreign file in its cache folder", async () => {
  const [cwd, cache] = [scratchDir(), scratchDir()];
  const git = (line) =>
    execFileSync("git", `-c user.name=test -c user.email=test@example.invalid ${line}`.split(" "), { cwd });
  writeFileSync(join(cwd, "tracked"), "committed");
  for (const line of ["init --quiet", "add .", "commit --quiet -m one"]) git(line);
  writeFileSync(join(cwd, "tracked"), "edited");
  const checkout = () => contents(cwd);
  const before = checkout();
  const bench = () =>
    runDiag(["bench", "exec", "true", "-r", "1", "--git", "HEAD..HEAD", "--cache-dir", cache], { cwd });
  expect((await bench()).exitCode).toBe(0);

  const marker = readdirSync(cache).find((name) => name.endsWith(".built"));
  const planted = Object.fromEntries(LOOK_ALIKES.map((lookAlike) => [lookAlike(marker), "mine\n"]));
  mkdirSync(join(cache, "mine"));
  for (const [name, text] of Object.entries(planted)) writeFileSync(join(cache, name), text);
  expect((await bench()).stderr).toContain("exists, and is not the marker of a build");
  expect(contents(cache)).toMatchObject(planted);
  expect(checkout()).toEqual(before);
});

test.each(["--html", "--perfetto", "-o"])("%s before a shell pattern does not replace the first dump", async (flag) => {
  const cwd = scratchDir();
  cpSync(inPackages("cli/assets/demo/flight"), cwd, { recursive: true });
  const dumps = contents(cwd);
  const [first] = Object.keys(dumps);
  expect(await runDiag(["flight", "analyze", flag, ...Object.keys(dumps)], { cwd })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(`diag: ${first}: exists, and is not a`),
  });
  expect(contents(cwd)).toEqual(dumps);
});

test("a report replaces an earlier one, but neither an input nor another report of the same command", async () => {
  const cwd = scratchDir();
  cpSync(inPackages("bench-runner/test/fixtures/saved/version-1.json"), join(cwd, "saved.html"));
  const stderrOf = async (line) => (await runDiag(line.split(" "), { cwd })).stderr;
  expect(await stderrOf("bench compare saved.html --html ./saved.html")).toBe(
    "diag: ./saved.html: is an input, which is never changed. Choose another path\n",
  );
  expect(await stderrOf("bench exec true --save x --html ./x")).toContain("is named for two outputs");
  const exec = "bench exec true --runs 2 --save a --html b --export-csv c --export-markdown d";
  expect([await stderrOf(exec), await stderrOf(exec)]).toEqual(["", ""]);
});
