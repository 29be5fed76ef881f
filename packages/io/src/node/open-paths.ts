import { createReadStream, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { DiagError, fileError, isDiagError, type TaskOptions } from "@diag/calls";
import {
  type InputsFor,
  type OpenInputs,
  type OpenOptions,
  openArchives,
  withArchives,
} from "../archives/open-archives.ts";
import { MAX_UNPACKED_BYTES } from "../read.ts";
import { type Input, type Source, sourceOver } from "../source.ts";
import { diskInput, diskSource } from "./disk.ts";
import { NODE_RUNTIME } from "./runtime.ts";

// A shell's `<(ssh node0 cat dump)` is such a path.
const OPEN_STREAM = /^\/(dev\/stdin|dev\/fd\/\d+|proc\/self\/fd\/\d+)$/;

// A stream can be read only once, and a command may read its input twice.
const streams = new Map<string, Promise<Source>>();

/** The file or folder at a path, or standard input for `-`. An archive stays a file. */
export async function inputAt(path: string, task: TaskOptions = {}): Promise<Input> {
  task.signal?.throwIfAborted();
  if (typeof path !== "string" || path === "" || path.includes("\0"))
    throw new DiagError("invalid_option", `expected a path, and got ${JSON.stringify(path)}`);
  const stats = OPEN_STREAM.test(path) ? statSync(path, { throwIfNoEntry: false }) : undefined;
  if (path !== "-" && !stats?.isFIFO() && !stats?.isSocket()) return inputOnDisk(path);
  const key = path === "/dev/stdin" ? "-" : path;
  const source = streams.get(key) ?? readStream(key, task);
  streams.set(key, source);
  return source;
}

/** {@link inputAt} for each of a list or a tuple. */
export async function inputsAt<const List extends readonly string[]>(
  paths: List,
  task?: TaskOptions,
): Promise<InputsFor<List>> {
  const inputs: Input[] = [];
  for (const path of paths) inputs.push(await inputAt(path, task));
  return inputs as InputsFor<List>;
}

/** What the paths hold, with each archive as its folder. The caller closes the result. */
export async function openPaths<const List extends readonly string[]>(
  paths: List,
  options: OpenOptions = {},
): Promise<OpenInputs<InputsFor<List>>> {
  const inputs: Input[] = await inputsAt(paths, options);
  return (await openArchives(inputs, options)) as OpenInputs<InputsFor<List>>;
}

/** Lends `work` what {@link openPaths} gives. */
export async function withPaths<const List extends readonly string[], T>(
  paths: List,
  options: OpenOptions,
  work: (inputs: InputsFor<List>) => Promise<T>,
): Promise<T> {
  const inputs: Input[] = await inputsAt(paths, options);
  return withArchives(inputs, options, (opened) => work(opened as InputsFor<List>));
}

/** A path that leads through a file goes on inside it, as an archive. */
function inputOnDisk(path: string): Input {
  try {
    return diskInput(path);
  } catch (error) {
    const outer = isDiagError(error) && error.code === "not_a_folder" ? inputOnDisk(dirname(path)) : undefined;
    if (outer?.kind !== "file") throw error;
    const { archive = outer, inner = "" } = outer.within ?? {};
    return {
      ...diskSource(path),
      place: undefined,
      stat: archive.stat,
      identity: () => join(archive.identity(), inner, basename(path)),
      within: { archive, inner: join(inner, basename(path)) },
    };
  }
}

async function readStream(path: string, { signal, onProgress }: TaskOptions): Promise<Source> {
  const name = path === "-" ? "standard input" : path;
  if (path === "-" && process.stdin.isTTY)
    throw new DiagError("invalid_option", "-: nothing is piped to standard input");
  const stream = path === "-" ? process.stdin : createReadStream(path);
  const spill = NODE_RUNTIME.newSpill();
  try {
    for await (const piece of signal
      ? process.getBuiltinModule("node:stream").addAbortSignal(signal, stream)
      : stream) {
      spill.append(piece);
      if (spill.size > MAX_UNPACKED_BYTES)
        throw new DiagError("too_large", `${name}: has more than the limit of ${MAX_UNPACKED_BYTES / 2 ** 30} GiB`);
      onProgress?.({ label: `Reading ${name}`, done: spill.size });
    }
  } catch (error) {
    spill.close();
    signal?.throwIfAborted();
    throw fileError(name, error);
  }
  const read = (into: Uint8Array, position: number): void => spill.read(into, position);
  return sourceOver({ name, size: spill.size, read, runtime: NODE_RUNTIME }, { place: { spill, start: 0 } });
}
