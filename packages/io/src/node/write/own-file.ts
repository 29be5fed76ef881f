import { open, rename, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { DiagError, fileError } from "@diag/calls";
import { behindLinks, withDraft } from "./drafts.ts";

export type Content = string | Uint8Array | Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

/** A kind of file that diag writes, and how an earlier one is known. */
export interface FileKind {
  /** For messages: "a page". */
  readonly name: string;
  /** Matches the first kilobyte, gunzipped and read as Latin-1. */
  readonly start: RegExp;
  /** Only for a path that the user names: the endings by which a file is a report, whoever wrote it. */
  readonly ending?: RegExp | undefined;
}

const START_BYTES = 1024;
const JSON_DATA = /^\s*(\{\s*"|\[\s*[[{])/;

/** The first kilobyte of a file, gunzipped and as Latin-1; undefined where there is no regular file to read. */
export async function fileStart(path: string): Promise<string | undefined> {
  try {
    if (!(await stat(path)).isFile()) return undefined;
    const file = await open(path);
    const { buffer, bytesRead } = await file.read(Buffer.alloc(START_BYTES)).finally(() => file.close());
    const head = buffer.subarray(0, bytesRead);
    if (head[0] !== 0x1f || head[1] !== 0x8b) return head.toString("latin1");
    const { constants, gunzipSync } = process.getBuiltinModule("node:zlib");
    return gunzipSync(head, { finishFlush: constants.Z_SYNC_FLUSH }).toString("latin1", 0, START_BYTES);
  } catch {
    return undefined;
  }
}

/**
 * Whether a file of `kind` may be written at `path`. A name alone never condemns JSON data, since
 * `--perfetto dumps/*` makes a path to write to of the first dump.
 */
export async function isReplaceable(path: string, kind: FileKind): Promise<boolean> {
  const existing = await stat(path).catch(() => undefined);
  if (!existing?.isFile() || isStream(path)) return true;
  const start = await fileStart(path);
  if (start === undefined) return false;
  if (kind.start.test(start)) return true;
  return kind.ending !== undefined && (existing.size === 0 || (kind.ending.test(path) && !JSON_DATA.test(start)));
}

/** Rejects with `output_exists` unless a file of `kind` may be written at `path`, which must be none of `inputs`. */
export async function claimFile(path: string, kind: FileKind, inputs: readonly string[] = []): Promise<void> {
  const existing = await stat(path, { bigint: true }).catch(() => undefined);
  if (!existing?.isFile() || isStream(path)) return;
  for (const input of inputs) {
    const other = await stat(input, { bigint: true }).catch(() => undefined);
    if (other?.ino !== existing.ino || other.dev !== existing.dev) continue;
    throw new DiagError("output_exists", `${path}: is an input, which is never changed. Choose another path`);
  }
  if (await isReplaceable(path, kind)) return;
  const advice = "Choose another path, or remove it";
  throw new DiagError("output_exists", `${path}: exists, and is not ${kind.name} that diag wrote. ${advice}`);
}

/** Writes a file of `kind`, whole or not at all, if {@link claimFile} allows it. Creates missing folders. */
export function writeFileOfKind(path: string, kind: FileKind, content: Content): Promise<void> {
  return replaceFile(path, kind, (draft) => writeFile(draft, content, { flag: "a" }));
}

/** The same, where `write` makes the file under the name that it is given. */
export async function replaceFile<T>(path: string, kind: FileKind, write: (draft: string) => Promise<T>): Promise<T> {
  await claimFile(path, kind);
  return throughDraft(path, write);
}

/** Writes a file, whole or not at all, at a path that the caller has shown to be unused or diag's own. */
export function writeWhole(path: string, content: Content): Promise<void> {
  return throughDraft(path, (draft) => writeFile(draft, content, { flag: "a" }));
}

async function throughDraft<T>(path: string, write: (draft: string) => Promise<T>): Promise<T> {
  const existing = await stat(path).catch(() => undefined);
  if ((existing && !existing.isFile()) || isStream(path)) {
    return write(path).catch((error: unknown) => Promise.reject(fileError(path, error)));
  }
  const target = await behindLinks(path);
  return withDraft(dirname(target), path, async (draft) => {
    const result = await write(draft);
    await rename(draft, target);
    return result;
  });
}

/** An open stream is written to, never replaced, even where the shell has sent it to a file. */
function isStream(path: string): boolean {
  return /^\/dev\/(stdout|stderr|fd\/\d+)$/.test(path);
}
