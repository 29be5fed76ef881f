import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { formatOf } from "@diag/io";
import { diskInput } from "@diag/io/node";
import { copyOf, demoPath, describeCall, describeFormats, PACKINGS, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { FORMATS } from "../src/core.ts";
import {
  analysisSchema,
  analyzeDumps,
  diagnoseJob,
  entryListSchema,
  listEntries,
  loadDumps,
  runJob,
  serveJob,
  tablesSchema,
  tabulateDumps,
  watchJob,
  writePerfettoTrace,
} from "../src/index.ts";
import { fixture } from "./support/dumps.ts";
import { watchdog } from "./support/log-texts.ts";
import { startStuckWorkers } from "./support/until-test-ends.ts";

const input = () => demoPath("flight");
const RAS_COMMUNICATOR = {
  hash: "0x51",
  size: 2,
  ranks: [7, 5].map((count, rank) => ({ rank, pid: rank, collective_counts: { AllReduce: count } })),
};
function fileWith(name, content) {
  const path = join(scratchDir(), name);
  writeFileSync(path, content);
  return path;
}
const workers = async () => (await startStuckWorkers()).map(({ url }) => url);

describeCall("analyzeDumps", { input, call: analyzeDumps, schema: analysisSchema });
describeCall("analyzeDumps on a bundle", {
  input: () => fixture("bundle-v1"),
  call: analyzeDumps,
  schema: analysisSchema,
});
describeCall("analyzeDumps on a log", {
  input: () => fileWith("job.log", watchdog(0)),
  call: analyzeDumps,
  schema: analysisSchema,
});
describeCall("runJob", {
  call: (_, options) => runJob(["true"], { outDir: scratchDir(), ...options }),
  noProgress: "the job has no known end",
});
describeCall("loadDumps", { input, call: loadDumps });
describeCall("tabulateDumps", { input, call: tabulateDumps, schema: tablesSchema });
describeCall("listEntries", { input, call: listEntries, schema: entryListSchema });
describeCall("writePerfettoTrace", {
  input,
  call: (path, options) => writePerfettoTrace(path, join(scratchDir(), "trace.json"), options),
});
describeCall("diagnoseJob", {
  call: async (_, options) => diagnoseJob({ workers: await workers(), observeMs: 50, ...options }),
  schema: analysisSchema,
});
describeCall("serveJob", {
  async call(_, options) {
    const server = await serveJob({ workers: await workers(), port: 0, ...options });
    await (options.signal ? server.closed : server.close());
    return server;
  },
  noProgress: "a server has no end to come nearer to",
  runsUntilAborted: true,
});
describeCall("watchJob", {
  call: async (_, options) => watchJob({ workers: await workers(), outDir: scratchDir(), rounds: 1, ...options }),
  noProgress: "it reports events",
});

describeFormats({
  table: FORMATS,
  samples: {
    "a pickled flight-recorder dump": () => ({ input: input(), file: "trace_rank_1" }),
    "a flight-recorder dump in JSON": () => ({ input: fixture("bundle-v1/dumps"), file: "fr_trace_json_rank_0.json" }),
    "a job's log, its stacks, or the text of `ncclras`": () => ({ input: fileWith("job.log", watchdog(0)) }),
    "the JSON of `ncclras`": () => ({
      input: fileWith("ras.json", JSON.stringify({ communicators: [RAS_COMMUNICATOR] })),
    }),
    "an evidence bundle of `flight watch`": () => ({ input: fixture("bundle-v1"), file: "bundle.json" }),
  },
  rowOf: (path) => formatOf(FORMATS, diskInput(path))?.name,
  call: (path) => analyzeDumps(path),
});

test("options that come after loadDumps are named, and its own warnings are repeated", async () => {
  const dumps = await loadDumps(input(), { worldsize: 8 });
  const { worldSize, warnings } = await analyzeDumps(dumps, { hosts: "hostfile" });
  expect(worldSize).toBe(4);
  expect(warnings.slice(0, 2)).toEqual([
    {
      code: "unknown_option",
      message: 'loadDumps has no option "worldsize", and ignored it. The nearest is "worldSize".',
    },
    {
      code: "ignored_option",
      message: 'analyzeDumps ignored "hosts", since the dumps were already loaded. Give it to loadDumps.',
    },
  ]);
});

test("each host's archive may be named, and one that only lies in a folder is reported", async () => {
  const folder = copyOf(input());
  execFileSync("tar", ["--remove-files", "-czf", "node1.tar.gz", "trace_rank_2", "trace_rank_3"], { cwd: folder });
  const half = await analyzeDumps(folder);
  expect(half.status).toBe("undecided");
  expect(half.summary).toContain(`Not read: ${folder}/node1.tar.gz.`);
  expect(await analyzeDumps([folder, join(folder, "node1.tar.gz")])).toEqual(await analyzeDumps(input()));
});

test("threads read the dumps in a large archive", async () => {
  const folder = copyOf(fixture("bundle-v1/dumps"));
  execFileSync("sh", ["-c", "for f in *; do head -c 4000000 /dev/zero | tr '\\0' ' ' >> $f; done"], { cwd: folder });
  expect(await analyzeDumps(PACKINGS["a zip"](folder).path)).toEqual(await analyzeDumps(fixture("bundle-v1/dumps")));
});
