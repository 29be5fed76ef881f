import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { afterAll, beforeAll, expect, inject, test } from "vitest";
import { KEYS, startServer } from "../../packages/probe/test/s3-servers.ts";
import { filesBelow, openPage, scratchDir } from "../../packages/testing/src/index.ts";
import { LIBRARIES, ROOT, TOOL_OF } from "../workspace.ts";
import { prepareInputs } from "./inputs.ts";
import { oldestNode, projectWith, run } from "./project.ts";

const TOOLS = ["jest@30.5.2", "vite@8.4.5"];
const ENTRIES = {
  ...Object.fromEntries(LIBRARIES.map((name) => [TOOL_OF[name], `@diag/${name}`])),
  flightCore: "@diag/flight-recorder/core",
};
const lines = (format) => Object.entries(ENTRIES).map(format).join("\n");
const IMPORTS = `${lines(([name, path]) => `import * as ${name} from "${path}";`)}\nimport uses from "./use-libraries.cjs";`;
const REQUIRES = `${lines(([name, path]) => `const ${name} = require("${path}");`)}\nconst uses = require("./use-libraries.cjs");`;
const USE = `uses.useLibraries({ ${Object.keys(ENTRIES)} })`;
const PROGRAMS = {
  "imports.mjs": `${IMPORTS}\n${USE};`,
  "requires.cjs": `${REQUIRES}\n${USE};`,
  "imports.test.mjs": `${IMPORTS}\ntest("uses", () => ${USE}, 300000);`,
  "requires.test.cjs": `${REQUIRES}\ntest("uses", () => ${USE}, 300000);`,
  "jest.config.json": "{}",
};

const threaded = { inThreads: true, isAsInOneThread: true };
const usual = { page: "a page", failure: "not_found" };
const ALL_WORKS = {
  flight: { ...usual, ...threaded, archive: "fault", zip: "fault", core: "fault" },
  hook: 7,
  handlers: "Queues",
  tensor: { ...usual, ...threaded, diagnosis: "scale", overrides: "s[cp] width # tp:replicated", dumper: true },
  tensorPictures: "PNG",
  att: { ...usual, hasWaves: true },
  amdDecoder: 1,
  bench: { timed: [true, true], failure: "not_found" },
  launcher: "a page",
  probe: { ...usual, inBucket: "fault" },
  probePictures: { files: 1, failed: 0, gallery: "a page" },
};

const inputs = mkdtempSync(join(tmpdir(), "diag-inputs-"));
let [project, server] = ["", undefined];
beforeAll(async () => {
  project = projectWith([...LIBRARIES.map((name) => join(inject("tarballs"), `${name}.tgz`)), ...TOOLS], oldestNode());
  cpSync(join(import.meta.dirname, "fixtures/use-libraries.cjs"), join(project, "use-libraries.cjs"));
  for (const [name, text] of Object.entries(PROGRAMS)) writeFileSync(join(project, name), text);
  prepareInputs(inputs);
  // Jest starts only in a package.
  writeFileSync(join(inputs, "package.json"), "{}");
  server = await startServer("rclone");
});
afterAll(async () => {
  await server?.stop();
  for (const folder of [project, inputs]) rmSync(folder, { recursive: true, force: true });
});

/** Runs the oldest Node, and gives what the uses came to. */
function resultsOf(args, variables = {}) {
  const home = scratchDir();
  run(["node", ...args], inputs, oldestNode(), {
    RESULTS: join(home, "results.json"),
    XDG_CACHE_HOME: home,
    TMPDIR: home,
    S3_ENDPOINT: `http://127.0.0.1:${server.port}`,
    AWS_ACCESS_KEY_ID: KEYS.accessKeyId,
    AWS_SECRET_ACCESS_KEY: KEYS.secretAccessKey,
    AWS_EC2_METADATA_DISABLED: "true",
    ...variables,
  });
  return JSON.parse(readFileSync(join(home, "results.json"), "utf8"));
}

/** One file, in a folder that has only the packages in `beside`. */
function bundled(entry, format, beside) {
  const folder = scratchDir();
  const outfile = join(folder, format === "esm" ? "app.mjs" : "app.cjs");
  const options = { bundle: true, platform: "node", external: ["sharp", "koffi"], logLevel: "silent" };
  expect(buildSync({ absWorkingDir: project, entryPoints: [entry], format, outfile, ...options }).warnings).toEqual([]);
  mkdirSync(join(folder, "node_modules"));
  for (const name of beside) symlinkSync(join(project, "node_modules", name), join(folder, "node_modules", name));
  return outfile;
}

test.each(["imports.mjs", "requires.cjs"])("every feature works in %s", (program) => {
  expect(resultsOf([join(project, program)])).toEqual(ALL_WORKS);
});

test.each([
  ["requires.test.cjs", []],
  ["imports.test.mjs", ["--experimental-vm-modules"]],
])("every feature works under Jest, in %s", (file, flags) => {
  const jest = [join(project, "node_modules/jest/bin/jest.js"), "--config", join(project, "jest.config.json")];
  expect(resultsOf([...flags, ...jest, file])).toEqual(ALL_WORKS);
});

test("every feature works in one ES module by esbuild", () => {
  expect(resultsOf([bundled("imports.mjs", "esm", ["sharp", "koffi"])])).toEqual(ALL_WORKS);
});

test("every feature works in one CommonJS file by esbuild, with a home that cannot be written", () => {
  const home = { HOME: "/dev/null", XDG_CACHE_HOME: "" };
  expect(resultsOf([bundled("requires.cjs", "cjs", ["sharp", "koffi"])], home)).toEqual(ALL_WORKS);
});

test("without sharp and koffi, what needs them says what to install, and all else works", () => {
  const advice = (name) => expect.stringContaining(`npm install --include=optional ${name}`);
  const lacks = (name) => ({ code: "missing_program", message: advice(name) });
  expect(resultsOf([bundled("imports.mjs", "cjs", [])])).toEqual({
    ...ALL_WORKS,
    tensorPictures: lacks("sharp"),
    probePictures: lacks("sharp"),
    amdDecoder: lacks("koffi"),
    launcher: advice("koffi"),
  });
});

test("the types resolve from CommonJS too", () => {
  const paths = LIBRARIES.flatMap((name) => [`@diag/${name}`, `@diag/${name}/core`]);
  const code = paths.map((path, index) => `export { isDiagError as is${index} } from "${path}";`);
  writeFileSync(join(project, "types.cts"), code.join("\n"));
  const flags = ["--noEmit", "--strict", "--module", "node16", "--types", "node", "--skipLibCheck"];
  const types = ["--typeRoots", join(ROOT, "node_modules/@types")];
  expect(run([join(ROOT, "node_modules/.bin/tsc"), "types.cts", ...flags, ...types], project)).toBe("");
});

test("each core, built by Vite, runs in Chromium", async () => {
  const site = join(project, "site");
  mkdirSync(site);
  const imports = LIBRARIES.map((name) => `import * as ${TOOL_OF[name]} from "@diag/${name}/core";`);
  writeFileSync(join(site, "main.js"), `${imports.join("\n")}\nwindow.cores = { ${Object.values(TOOL_OF)} };`);
  writeFileSync(join(site, "index.html"), '<!doctype html><script type="module" src="./main.js"></script>');
  const log = run(["sh", "-c", "../node_modules/.bin/vite build 2>&1"], site, oldestNode());
  expect(log).not.toContain("externalized");

  const data = scratchDir();
  for (const name of ["flight.zip", "tensor", "att", "bench/saved.json", "dims.yaml"])
    cpSync(join(inputs, name), join(data, name), { recursive: true });
  const record = `for (const step of [0, 500, 1000]) await (await import("@diag/probe")).addFile(
    "${data}/run", "${inputs}/probe/step-" + step + ".pt", { key: "samples", kind: "image", step });`;
  run(["node", "--input-type=module", "-e", record], project);

  // Modules do not load from `file:`.
  const { page, errors } = await openPage("about:blank");
  await page.route("http://localhost/**", (route) =>
    route.fulfill({ path: join(site, "dist", new URL(route.request().url()).pathname) }),
  );
  await page.goto("http://localhost/index.html");
  const ask = `async (files) => {
    const { flight, tensor, att, bench, probe } = cores;
    const bytes = Object.entries(files).map(([name, text]) => [name, Uint8Array.from(atob(text), (c) => c.charCodeAt(0))]);
    const at = (core, path) => path.split("/").reduce((folder, name) => folder.get(name), core.memoryFolder("", Object.fromEntries(bytes)));
    const [baseline, target, overrideConfig] = ["tensor/baseline", "tensor/target", "dims.yaml"].map((path) => at(tensor, path));
    return {
      flight: (await flight.analyzeDumps(at(flight, "flight.zip"))).status,
      tensor: (await tensor.compareDumps(baseline, target, { overrideConfig, details: true })).verdict,
      att: att.renderReport(await att.reportTrace(at(att, "att/synthetic-before"))).includes("row_dot"),
      bench: (await bench.compareResults([at(bench, "bench/saved.json")])).comparisons.length,
      probe: (await probe.checkRun(at(probe, "run"))).status,
    };
  }`;
  expect(await page.evaluate(`(${ask})(${JSON.stringify(filesBelow(data))})`)).toEqual({
    flight: "fault",
    tensor: "differ",
    att: true,
    bench: 2,
    probe: "fault",
  });
  expect(errors).toEqual([]);
});
