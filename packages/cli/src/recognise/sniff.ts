import { open, readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { constants, gunzipSync } from "node:zlib";
import { fileError } from "@diag/calls";
import { decodeText, statPath } from "@diag/io/node";

/** What a path holds, as far as names and first bytes tell. */
export type Content = "flight" | "tensors" | "att" | "bench" | "probe" | "probe-import";

const HEAD_BYTES = 4096;
// A folder of ten thousand dumps is known by its first few.
const SAMPLE_SIZE = 24;
const MAX_DEPTH = 3;

const BY_NAME: readonly (readonly [Content, RegExp])[] = [
  ["att", /\.att$|^filenames\.json$|^records\.ndjson(\.gz)?$/i],
  ["probe", /^probe-run\.json$/],
  ["probe-import", /tfevents|^(train|eval|test)_probe$/],
  ["flight", /^bundle\.json$/],
];

const BY_HEAD: readonly (readonly [Content, RegExp])[] = [
  ["flight", /^\x80.*(pg_config|record_id)|^\s*\{.*"(pg_config|collective_seq_id|comm_lib_version|nccl_comm_state)"/s],
  [
    "tensors",
    /^PK.*(data\.pkl|\.npy)|^\x93NUMPY|^\x80.{0,12}\x6c\xfc\x9c\x46|^.{8}\{.*"(dtype|__metadata__)"|^\s*\{.*"weight_map"/s,
  ],
  ["att", /^\{\s*"t"\s*:/],
  [
    "bench",
    /^\s*\{.*("diag\.bench\.|"results"\s*:\s*\[\s*\{\s*"command"|"benchmarks"\s*:\s*\[)|^\s*\[\s*\{\s*"benchmark"/s,
  ],
];

/** All that a file or folder seems to be. A folder is judged by its shallowest level that holds anything known. */
export async function sniff(path: string): Promise<{ isFolder: boolean; contents: Content[] }> {
  const isFolder = (await statPath(path)).isDirectory();
  let level = isFolder ? await entriesOf(path) : [path];
  for (let depth = 1; ; depth++) {
    const found = await contentsOf(level);
    if (found.length > 0 || !isFolder || depth === MAX_DEPTH) return { isFolder, contents: found };
    level = (await Promise.all(level.slice(0, SAMPLE_SIZE).map((folder) => entriesOf(folder).catch(() => [])))).flat();
  }
}

async function contentsOf(paths: readonly string[]): Promise<Content[]> {
  const named = BY_NAME.filter(([, pattern]) => paths.some((path) => pattern.test(basename(path))));
  const sample = [...new Set([...paths.slice(0, SAMPLE_SIZE), ...paths.slice(-SAMPLE_SIZE)])];
  const heads = await Promise.all(sample.map((path) => headOf(path).catch(() => "")));
  const byHead = heads.flatMap((head) => BY_HEAD.filter(([, pattern]) => pattern.test(head)).slice(0, 1));
  return [...new Set([...named, ...byHead].map(([content]) => content))];
}

async function entriesOf(folder: string): Promise<string[]> {
  const names = await readdir(folder).catch((error: unknown) => Promise.reject(fileError(folder, error)));
  return names.filter((name) => !name.startsWith(".") && name !== "node_modules").map((name) => join(folder, name));
}

/** The start of a file, unzipped, as one character a byte; or as text, if a byte order mark says that it is. */
async function headOf(path: string): Promise<string> {
  // Opening a pipe would wait for ever.
  if (!(await statPath(path)).isFile()) return "";
  const file = await open(path);
  const { buffer, bytesRead } = await file.read(Buffer.alloc(HEAD_BYTES)).finally(() => file.close());
  const raw = buffer.subarray(0, bytesRead);
  const bytes = raw[0] === 0x1f && raw[1] === 0x8b ? gunzipSync(raw, { finishFlush: constants.Z_SYNC_FLUSH }) : raw;
  const head = bytes.toString("latin1", 0, HEAD_BYTES);
  return /^(\xef\xbb\xbf|\xff\xfe|\xfe\xff)/.test(head) ? decodeText(bytes) : head;
}
