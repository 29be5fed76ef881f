import { dirname } from "node:path";
import type { Warning } from "@diag/calls";
import { createPacer, isDiagError, type TaskOptions } from "@diag/calls";
import { statPath } from "@diag/io/node";
import { decodeWithAmd } from "../amd-decoder.ts";
import type { InputOptions } from "../input-options.ts";
import { CodeIndex, NO_CODE } from "../model/code-index.ts";
import { toInt64 } from "../model/int64.ts";
import type { Sink } from "../model/records.ts";
import type { Capture, ReadOptions, Run } from "../model/run.ts";
import { findAmdLibrary } from "./amd/find-library.ts";
import { toAmdLines } from "./amd/job.ts";
import { readCodeDocument } from "./code-document.ts";
import { type BuiltIndex, buildCodeIndex } from "./code-objects/build-index.ts";
import { type CodeObjectFile, identifyCodeObjects } from "./code-objects/code-object-files.ts";
import { asDamage } from "./damage.ts";
import { entryPointsOf } from "./entry-points.ts";
import type { RawGroup, RawTrace } from "./raw-folder.ts";
import { decodeEngine } from "./sqtt/decode-engine.ts";
import { Stitcher } from "./sqtt/stitcher.ts";

// A process that uses rocBLAS or PyTorch dumps hundreds of megabytes of kernels that it never ran.
const DISASSEMBLE_ALL_BYTES = 8 * 2 ** 20;

/** Makes runs of raw traces. Consecutive runs with the same code objects share one disassembly. */
export function rawRuns(groups: readonly RawGroup[], options: InputOptions): Run[] {
  let last: { key: string; index: BuiltIndex } | undefined;
  const indexOf = async (group: RawGroup, task: TaskOptions): Promise<BuiltIndex> => {
    if (options.codeIndex !== undefined) {
      last ??= { key: "", index: { document: readCodeDocument(options.codeIndex), target: undefined, warnings: [] } };
      return last.index;
    }
    const files = await chooseCodeObjects(group, options, task);
    if (files.length === 0) return { document: NO_CODE, target: undefined, warnings: [noCodeObjects(group)] };
    const key = JSON.stringify(files.map(({ path }) => path));
    if (last?.key !== key) last = { key, index: await buildCodeIndex(files, options.objdump, task) };
    return last.index;
  };
  return groups.map((group) => ({
    name: group.name,
    kind: "raw",
    path: group.dir,
    dispatch: group.dispatch,
    origin: group.prefix,
    open: async (task) => capture(group, await indexOf(group, task), options),
  }));
}

function noCodeObjects({ traces }: RawGroup): Warning {
  const dir = dirname(traces[0]?.path ?? "");
  return {
    code: "no_code",
    message: `${dir} holds no code object for this trace. Give --code-object or --code-index.`,
  };
}

async function chooseCodeObjects(group: RawGroup, options: InputOptions, task: TaskOptions): Promise<CodeObjectFile[]> {
  const paths = options.codeObjects ?? group.codeObjects;
  const files = identifyCodeObjects(paths, toInt64(BigInt(options.loadBase ?? 0)));
  const sizes = await Promise.all(files.map(async ({ path }) => (await statPath(path)).size));
  if (options.codeObjects || sizes.reduce((sum, size) => sum + size, 0) <= DISASSEMBLE_ALL_BYTES) return files;
  const withoutCode = capture(group, { document: NO_CODE, target: undefined, warnings: [] }, options);
  const used = new Set((await entryPointsOf(withoutCode, task)).map((pc) => pc.codeObjectId));
  return files.filter(({ id }) => used.has(id));
}

function capture(group: RawGroup, { document, target, warnings }: BuiltIndex, options: InputOptions): Capture {
  const code = new CodeIndex(document);
  const usesAmd = options.decoder === "amd" || (options.decoder === undefined && options.decoderLibrary !== undefined);
  const library = usesAmd ? findAmdLibrary(options.decoderLibrary) : undefined;
  return {
    code,
    decoder: library === undefined ? "the built-in decoder" : `AMD's decoder (${library})`,
    target:
      target ?? /gfx[0-9a-f]{3,4}/.exec(group.codeObjects.map((path) => path.slice(group.dir.length)).join())?.[0],
    isDisassembled: options.codeIndex === undefined,
    async read(sink, readOptions) {
      for (const warning of warnings) sink({ kind: "warning", warning });
      const decode = library === undefined ? builtInDecoder(code, readOptions) : amdDecoder(library, code, readOptions);
      await decodeAll(group.traces, decode, sink, readOptions);
    },
  };
}

type Decode = (trace: RawTrace, sink: Sink, onBytes: (position: number) => Promise<void>) => Promise<void>;

function builtInDecoder(code: CodeIndex, { skipWaves }: ReadOptions): Decode {
  const stitcher = skipWaves ? undefined : new Stitcher(code);
  const needsMarkers = code.rows.length === 0 || code.rows.some(({ pc }) => pc.codeObjectId !== 0);
  return ({ path, se }, sink, onBytes) => decodeEngine({ path, se, stitcher, needsMarkers, onBytes }, sink);
}

function amdDecoder(library: string, code: CodeIndex, options: ReadOptions): Decode {
  const lines = toAmdLines(code);
  return ({ path, se }, sink) => decodeWithAmd({ library, trace: path, lines }, se, code, sink, options);
}

/** A file that cannot be decoded is named in a warning, unless none can. */
async function decodeAll(traces: readonly RawTrace[], decode: Decode, sink: Sink, task: TaskOptions): Promise<void> {
  const pace = createPacer(task.signal);
  const total = traces.reduce((sum, { bytes }) => sum + bytes, 0);
  const failures: unknown[] = [];
  let done = 0;
  for (const trace of traces) {
    const onBytes = (position: number): Promise<void> => {
      task.onProgress?.({ label: "Decoding", done: done + position, total });
      return pace();
    };
    try {
      await onBytes(0);
      await decode(trace, sink, onBytes);
    } catch (error) {
      if (isDiagError(error) && error.code === "decoder_unloadable") throw error;
      sink({ kind: "warning", warning: asDamage(error, `Shader engine ${trace.se} was left out`) });
      failures.push(error);
    }
    done += trace.bytes;
  }
  if (failures.length === traces.length) throw failures[0];
}
