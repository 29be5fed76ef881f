import { DiagError, type TaskOptions } from "@diag/calls";
import { hasMagic } from "../formats.ts";
import { headOf } from "../read.ts";
import { newSpill, type Spill } from "../runtime.ts";
import type { Folder, Input, Source } from "../source.ts";
import { entryAt, fileAt } from "../walk.ts";
import { Unpacking } from "./unpacking.ts";

interface ArchiveFormat {
  /** Where the magic bytes lie. A name would mislead: `model.pth.tar` is no tar. */
  readonly offset: number;
  readonly magic: string;
  load(): Promise<(source: Source, into: Unpacking) => Promise<void>>;
}

const ARCHIVE_FORMATS: readonly ArchiveFormat[] = [
  { offset: 0, magic: "PK\x03\x04", load: async () => (await import("./zip.ts")).unpackZip },
  { offset: 257, magic: "ustar", load: async () => (await import("./tar.ts")).unpackTar },
];

export interface OpenOptions extends TaskOptions {
  /** Says that a file is the reader's own business although it is an archive, as a torch.save file is a zip. */
  readonly readsWhole?: ((source: Source) => boolean) | undefined;
}

export interface OpenInputs<Inputs> {
  readonly inputs: Inputs;
  /** Frees what was unpacked. */
  close(): void;
}

/** One input for each of a list or a tuple. */
export type InputsFor<List extends readonly unknown[]> = { -readonly [Index in keyof List]: Input };

/** The inputs, with each archive as the folder that it holds. Folders that hold only a folder are passed through. */
export async function openArchives<const List extends readonly Input[]>(
  given: List,
  options: OpenOptions = {},
): Promise<OpenInputs<InputsFor<List>>> {
  options.signal?.throwIfAborted();
  const [inputs, spills]: [Input[], Spill[]] = [[], []];
  const close = (): void => {
    for (const spill of spills.splice(0)) spill.close();
  };
  const unpacked = new Map<string, Folder>();
  const rootOf = async (source: Source, format: ArchiveFormat): Promise<Folder> => {
    const root = unpacked.get(source.identity()) ?? (await unpack(source, format, spills, options));
    unpacked.set(source.identity(), root);
    return root;
  };
  const open = async (input: Input): Promise<Input> => {
    if (input.kind === "folder") return input;
    const { archive = input, inner } = input.within ?? {};
    const format = archiveFormat(archive);
    if (inner === undefined)
      return !format || options.readsWhole?.(input) ? input : innermost(await rootOf(input, format));
    if (!format) throw new DiagError("not_a_folder", `${input.path}: a file stands where a folder is needed`);
    const root = await rootOf(archive, format);
    // Since an archive is read as the folder that it holds, that folder's name may be left out.
    const entry = entryAt(root, inner) ?? entryAt(innermost(root), inner);
    return entry?.kind === "folder" ? entry : open(entry?.kind === "file" ? entry : fileAt(root, inner));
  };
  try {
    for (const input of given) {
      if (input?.kind !== "file" && input?.kind !== "folder")
        throw new DiagError("invalid_option", "an input must be a source or a folder");
      inputs.push(await open(input));
    }
    return { inputs: inputs as InputsFor<List>, close };
  } catch (error) {
    close();
    throw error;
  }
}

/** Lends `work` what {@link openArchives} gives. */
export async function withArchives<const List extends readonly Input[], T>(
  given: List,
  options: OpenOptions,
  work: (inputs: InputsFor<List>) => Promise<T>,
): Promise<T> {
  const { inputs, close } = await openArchives(given, options);
  try {
    return await work(inputs);
  } finally {
    close();
  }
}

function archiveFormat(source: Source): ArchiveFormat | undefined {
  const head = headOf(source, 262);
  return ARCHIVE_FORMATS.find(({ offset, magic }) => hasMagic(head, magic, offset));
}

async function unpack(source: Source, format: ArchiveFormat, spills: Spill[], task: TaskOptions): Promise<Folder> {
  const stored = source.openStored();
  stored.close();
  const { runtime } = stored;
  const spill = newSpill(runtime);
  spills.push(spill);
  const [unpacking, unpackAll] = [new Unpacking(source.path, spill, runtime, task), await format.load()];
  await unpackAll(source, unpacking).catch((error: unknown) => Promise.reject(unpacking.failure(error)));
  return unpacking.tree.folder();
}

function innermost(folder: Folder): Folder {
  const [only, another] = folder.list().filter(({ name }) => !name.startsWith("."));
  const isBelow = only?.kind === "folder" && only.identity().length > folder.identity().length;
  return isBelow && !another ? innermost(only) : folder;
}
