// The bytes that the GPU's thread tracer wrote, one file for each shader engine. header.ts, gfx9-decoder.ts,
// rdna-tokens.ts and markers.ts each link their source.

import { createPacer, isDiagError, type TaskOptions } from "@diag/calls";
import { bytesOf, type Folder, fileAt, type Source } from "@diag/io";
import { CodeIndex, NO_CODE } from "../../model/code-index.ts";
import { toInt64 } from "../../model/int64.ts";
import type { Sink } from "../../model/records.ts";
import type { Capture, Run } from "../../model/run.ts";
import type { Wave } from "../../model/wave.ts";
import { type BuiltIndex, buildCodeIndex } from "../code/build-index.ts";
import { readCodeDocument } from "../code/code-document.ts";
import { type CodeObjectFile, identifyCodeObjects } from "../code/code-object-files.ts";
import { parseElf } from "../code/elf.ts";
import { needsOf } from "../code/metadata.ts";
import { contentsOf, inNumberOrder } from "../contents.ts";
import { asDamage } from "../damage.ts";
import { entryPointsOf } from "../entry-points.ts";
import type { RawDecoder, Reading, RunFormat } from "../reading.ts";
import { decodeEngine } from "./decode-engine.ts";
import { mayBeHeader } from "./header.ts";
import { groupRawTraces, RAW_TRACE_NAME, type RawGroup } from "./raw-folder.ts";
import { Stitcher } from "./stitcher.ts";

// A process that uses rocBLAS or PyTorch dumps hundreds of megabytes of kernels that it never ran.
const DISASSEMBLE_ALL_BYTES = 8 * 2 ** 20;
// Below this, finding out what ran costs more than disassembling the rest.
const SMALL_CODE_BYTES = 2 ** 17;
const NO_INDEX: BuiltIndex = { document: NO_CODE, target: undefined, warnings: [] };

export const RAW_TRACES: RunFormat = {
  name: "a raw thread trace (.att)",
  recognise: ({ kind, name }) => kind === "file" && RAW_TRACE_NAME.test(name),
  mayBe: ({ bytes }) => mayBeHeader(bytes),
  runsOf(file, reading) {
    const folder = reading.host.folderOf?.(file);
    const open = (name: string): Source => (folder && name !== file.name ? fileAt(folder, name) : file);
    const groups = groupRawTraces([file.name], folder ? contentsOf(folder).names : []);
    return rawRuns(groups, { folder, path: folder?.path ?? file.path, open }, reading);
  },
  runsIn({ folder, names }, reading) {
    const traceNames = names.filter((name) => RAW_TRACE_NAME.test(name));
    if (traceNames.length === 0) return [];
    const groups = groupRawTraces(inNumberOrder(traceNames, String), inNumberOrder(names, String));
    return rawRuns(groups, { folder, path: folder.path, open: (name) => fileAt(folder, name) }, reading);
  },
};

/** Where the traces and code objects lie. A trace from standard input has no folder. */
interface Home {
  readonly folder: Folder | undefined;
  readonly path: string;
  open(name: string): Source;
}

const BUILT_IN_DECODER: RawDecoder = {
  name: "the built-in decoder",
  prepare(code, { skipWaves }) {
    const stitcher = skipWaves ? undefined : new Stitcher(code);
    const needsMarkers = code.rows.length === 0 || code.rows.some(({ pc }) => pc.codeObjectId !== 0);
    const waves: Wave[] = [];
    return (trace, se, sink, onShare) => decodeEngine({ trace, se, stitcher, needsMarkers, waves, onShare }, sink);
  },
};

/** Consecutive runs with the same code objects share one disassembly. */
function rawRuns(groups: readonly RawGroup[], home: Home, reading: Reading): Run[] {
  let last: { key: string; index: BuiltIndex } | undefined;
  const indexOf = async (group: RawGroup, task: TaskOptions): Promise<BuiltIndex> => {
    if (reading.codeIndex) {
      last ??= { key: "", index: { ...NO_INDEX, document: readCodeDocument(reading.codeIndex) } };
      return last.index;
    }
    const objects = await chooseCodeObjects(group, home, reading, task);
    if (objects.length === 0) {
      const message = `${home.path} holds no code object for this trace. Give --code-object or --code-index.`;
      return { ...NO_INDEX, warnings: [{ code: "no_code", message }] };
    }
    const key = JSON.stringify(objects.map(({ file, entries }) => [file.path, entries]));
    if (last?.key !== key) last = { key, index: await buildCodeIndex(objects, task, reading.host.disassemble) };
    return last.index;
  };
  return groups.map((group) => ({
    name: group.name,
    kind: "raw",
    path: home.path,
    folder: home.folder,
    isOriginal: true,
    dispatch: group.dispatch,
    origin: group.prefix,
    open: async (task) => capture(group, home, await indexOf(group, task), reading),
    metadataOf({ codeObjectId }, symbol) {
      try {
        const file = codeObjectsOf(group, home, reading).find(({ id }) => id === codeObjectId)?.file;
        const elf = file && parseElf(bytesOf(file), file.path);
        return elf && { target: elf.target, needs: needsOf(elf, symbol) };
      } catch (error) {
        // Where the code object is needed for its code, that is reported.
        if (isDiagError(error)) return undefined;
        throw error;
      }
    },
  }));
}

async function chooseCodeObjects(
  group: RawGroup,
  home: Home,
  reading: Reading,
  task: TaskOptions,
): Promise<CodeObjectFile[]> {
  const objects = codeObjectsOf(group, home, reading);
  const bytes = objects.reduce((sum, { file }) => sum + file.stat().size, 0);
  if (reading.codeObjects || bytes <= (reading.onlyCodeThatRan ? SMALL_CODE_BYTES : DISASSEMBLE_ALL_BYTES))
    return objects;
  const starts = await entryPointsOf(capture(group, home, NO_INDEX, reading), task);
  const used = objects.flatMap((object) => {
    const entries = starts.filter((pc) => pc.codeObjectId === object.id).map((pc) => Number(pc.address));
    if (entries.length === 0) return [];
    return reading.onlyCodeThatRan && object.loadBase === 0 ? { ...object, entries } : object;
  });
  return used.length === 0 && bytes <= DISASSEMBLE_ALL_BYTES ? objects : used;
}

function codeObjectsOf(group: RawGroup, home: Home, { codeObjects, loadBase = 0 }: Reading): CodeObjectFile[] {
  return identifyCodeObjects(codeObjects ?? group.codeObjects.map(home.open), toInt64(BigInt(loadBase)));
}

function capture(group: RawGroup, home: Home, { document, target, warnings }: BuiltIndex, reading: Reading): Capture {
  const code = new CodeIndex(document);
  const decoder = reading.host.findDecoder?.() ?? BUILT_IN_DECODER;
  return {
    code,
    decoder: decoder.name,
    target: target ?? /gfx[0-9a-f]{3,4}/.exec(group.codeObjects.join())?.[0],
    isDisassembled: reading.codeIndex === undefined,
    async read(sink, options) {
      for (const warning of warnings) sink({ kind: "warning", warning });
      await decodeAll(group, home, decoder.prepare(code, options), sink, options);
    },
  };
}

/** A file that cannot be decoded is named in a warning, unless none can. */
async function decodeAll(
  { traces }: RawGroup,
  home: Home,
  decode: ReturnType<RawDecoder["prepare"]>,
  sink: Sink,
  task: TaskOptions,
): Promise<void> {
  const pace = createPacer(task.signal);
  const failures: unknown[] = [];
  for (const [index, { name, se }] of traces.entries()) {
    const onShare = (share: number): Promise<void> => {
      task.onProgress?.({ label: "Decoding", done: Math.floor((100 * (index + share)) / traces.length), total: 100 });
      return pace();
    };
    try {
      await onShare(0);
      await decode(home.open(name), se, sink, onShare);
    } catch (error) {
      if (isDiagError(error) && ["decoder_unloadable", "missing_program"].includes(error.code)) throw error;
      sink({ kind: "warning", warning: asDamage(error, `Shader engine ${se} was left out`) });
      failures.push(error);
    }
  }
  if (failures.length === traces.length) throw failures[0];
}
