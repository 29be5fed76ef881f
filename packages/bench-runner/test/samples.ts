import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { scratchDir } from "@diag/testing";

export const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
export const fixtureText = (name) => readFileSync(fixture(name), "utf8");

export function savedAs(name, content) {
  const path = join(scratchDir(), name);
  writeFileSync(path, typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content));
  return path;
}

/** A hyperfine file with these times for each command. */
export const hyperfineFile = (timesByCommand, name = "results.json") =>
  savedAs(name, { results: Object.entries(timesByCommand).map(([command, times]) => ({ command, times })) });

/** Times that scatter by `spread` around `centre`. */
export const around = (centre, spread = 0.002, length = 12) =>
  Array.from({ length }, (_, index) => centre * (1 + spread * Math.sin(index * 2.4)));

export function suiteOf(files) {
  const suite = join(scratchDir(), "my data é");
  mkdirSync(suite);
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(suite, name)), { recursive: true });
    writeFileSync(join(suite, name), text, { mode: 0o755 });
  }
  return suite;
}

// These two are written from the runners' formats, and are no captures.
export const jmhRow = (mode, scoreUnit, score) => ({
  jmhVersion: "1.37",
  benchmark: "demo.Sum.sum",
  mode,
  params: { size: "100" },
  primaryMetric: { score, scoreError: "NaN", scoreUnit, rawData: around(score, 0.002, 5).map((one) => [one, one]) },
});

export const dotnetReport = (name, nanoseconds) => ({
  Title: name,
  HostEnvironmentInfo: { BenchmarkDotNetCaption: "BenchmarkDotNet", ProcessorName: "Xeon", LogicalCoreCount: 2 },
  Benchmarks: [{ FullName: `Demo.${name}`, Statistics: { OriginalValues: around(nanoseconds), Mean: nanoseconds } }],
});
