import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { formatOf } from "@diag/io";
import { diskInput, inputAt } from "@diag/io/node";
import { describeCall, describeFormats, scratchDir } from "@diag/testing";
import * as core from "../src/core.ts";
import * as att from "../src/index.ts";
import { demo, ENTRY, readRecords } from "./captures.ts";
import { gfx12 } from "./raw-tokens.ts";

const stream = () => demo("synthetic-before");
const viewerDir = async () => (await att.convertTrace(stream(), { out: scratchDir() })).runs[0].dir;

const RAW_NAME = "1_2_shader_engine_0_1.att";
function rawFolder() {
  const dir = scratchDir();
  writeFileSync(
    join(dir, RAW_NAME),
    gfx12.trace([gfx12.entry(ENTRY), gfx12.start(), ...Array(40).fill(gfx12.valu), gfx12.end]),
  );
  return dir;
}

const withoutOutput = ({ dir: _dir, csv: _csv, records: _records, codeIndex: _index, ...rest }) => rest;

for (const [kind, input] of Object.entries({
  "a record stream": stream,
  "a viewer directory": viewerDir,
  "raw traces": rawFolder,
})) {
  describeCall(`reportTrace of ${kind}`, {
    input,
    call: (path, options) => att.reportTrace(path, { pictures: true, ...options }),
    schema: att.reportSchema,
  });
}

const overSources = (call) => async (path, options) => call(await inputAt(path), options);
for (const [name, api, open] of [
  ["", att, (call) => call],
  ["the core's ", core, overSources],
]) {
  if (api === core)
    describeCall(`${name}reportTrace`, { input: stream, call: open(api.reportTrace), schema: api.reportSchema });
  describeCall(`${name}checkTrace`, { input: viewerDir, call: open(api.checkTrace), schema: api.checkSchema });
  describeCall(`${name}listRuns`, { input: stream, call: open(api.listRuns), schema: api.runListSchema });
  describeCall(`${name}diffTraces`, {
    input: stream,
    call: open((input, options) => api.diffTraces(input, input, options)),
    schema: api.diffSchema,
  });
}

describeCall("convertTrace", {
  input: viewerDir,
  call: (path, options) => att.convertTrace(path, { out: scratchDir(), ...options }),
  schema: att.conversionSchema,
  essence: ({ runs }) => runs.map(withoutOutput),
});

describeCall("decodeTrace", {
  input: rawFolder,
  call: (path, options) => att.decodeTrace(path, { out: scratchDir(), ...options }),
  schema: att.decodingSchema,
  essence: withoutOutput,
});

describeCall("writePerfettoTrace", {
  input: stream,
  call: (path, options) => att.writePerfettoTrace(path, join(scratchDir(), "trace.json"), options),
});

describeCall("writeViewerFiles, with a code index", {
  input: () => join(stream(), "code-index.json"),
  call: (codeIndex, options) =>
    att.writeViewerFiles(readRecords(join(stream(), "records.ndjson.gz")), {
      dir: join(scratchDir(), "ui"),
      codeIndex,
      ...options,
    }),
  essence: withoutOutput,
});

function csvSample(name, header, row, last = row) {
  const input = join(scratchDir(), name);
  writeFileSync(input, `${[header, row, row, last].join("\n")}\n`);
  return { input };
}

describeFormats({
  // Timings alone give no result, only a refusal, which analyse/advice.test.ts checks.
  table: core.FORMATS.filter(({ whyNoRuns }) => !whyNoRuns),
  samples: {
    "a raw thread trace (.att)": () => ({ input: rawFolder(), file: RAW_NAME }),
    "a viewer directory (filenames.json)": async () => ({ input: await viewerDir(), file: "filenames.json" }),
    "a record stream": () => ({ input: stream(), file: "records.ndjson.gz" }),
    "a stats CSV of rocprofv3": () =>
      csvSample(
        "stats_1.csv",
        "CodeObj,Vaddr,Instruction,Hitcount,Latency",
        '2,4,"v_add_f32_e32 v0, v0, v0",1,4',
        "2,8,s_endpgm,1,4",
      ),
    "a PC sampling CSV of rocprofv3": () =>
      csvSample(
        "1_pc_sampling_host_trap.csv",
        "Sample_Timestamp,Dispatch_Id,Instruction,Instruction_Comment",
        '1,1,"v_add_f32_e32 v0, v0, v0","k.hip:1"',
      ),
  },
  rowOf: (path) => formatOf(core.FORMATS, diskInput(path))?.name,
  async call(path) {
    const { runs, warnings } = await att.reportTrace(path);
    return { warnings: [...warnings, ...runs.flatMap((run) => run.warnings)] };
  },
});
