import { DiagError, isDiagError } from "@diag/calls";
import { RUN_FILE } from "../../../model/run-layout.ts";
import type { Store } from "../../../model/store.ts";
import { BucketClient, md5Of } from "./client.ts";
import { type Listing, Objects } from "./objects.ts";
import { type BucketOptions, bucketSettings } from "./settings.ts";

const hasCode = (error: unknown, code: string): boolean => isDiagError(error) && error.code === code;
/** The keys are good, and lack a right. */
const isDenied = (error: unknown): boolean => isDiagError(error) && /answered 403 AccessDenied/.test(error.message);

/**
 * A run under a prefix of an S3 or OSS bucket. Without s3:ListBucket, S3 lists nothing and answers 403 for an absent
 * file. A destination then takes both for "nothing there", and writes only where the bucket finds nothing either.
 * Source: https://docs.aws.amazon.com/AmazonS3/latest/API/API_GetObject.html
 */
export async function bucketStore(
  location: string,
  options: BucketOptions,
  { signal, isDestination }: { signal: AbortSignal | undefined; isDestination: boolean },
): Promise<Store> {
  const client = new BucketClient(location, await bucketSettings(location, options), signal);
  const objects = new Objects(client, location);
  let isBlind = false;
  /** Of a blind store: the files that it has read or written. */
  const seen = new Set<string>();

  async function list(folder: string): Promise<Listing> {
    try {
      if (!isBlind) return await objects.list(folder);
    } catch (error) {
      if (!isDestination || !isDenied(error)) throw error;
      isBlind = true;
    }
    return { files: new Map(), folders: [] };
  }

  async function read(path: string, maxBytes?: number): Promise<Uint8Array> {
    try {
      const bytes = await objects.read(path, maxBytes);
      if (isDestination) seen.add(path);
      return bytes;
    } catch (error) {
      if (isDestination && isDenied(error)) await list("");
      throw isBlind && isDenied(error) ? new DiagError("not_found", `${location}/${path}: no such file`) : error;
    }
  }

  return {
    location,
    name: location.replace(/\/+$/, "").replace(/.*\//, ""),
    async list(folder) {
      const { files, folders } = await list(folder);
      return { files: [...files.keys()], folders };
    },
    sizes: async (folder) => (await list(folder)).files,
    read,
    async peek(path) {
      const bytes = isBlind
        ? await read(path).catch((error) => (hasCode(error, "not_found") ? undefined : Promise.reject(error)))
        : undefined;
      return bytes && { bytes: bytes.length, md5: md5Of(bytes, "hex") };
    },
    async write(path, content) {
      await objects
        .write(path, typeof content === "string" ? Buffer.from(content) : content, isBlind && !seen.has(path))
        .catch((error) => {
          // Every rank marks the run.
          if (path !== RUN_FILE || !hasCode(error, "output_exists")) throw error;
        });
      if (isBlind) seen.add(path);
    },
    remove: (path) => objects.remove(path),
    removeFolder: async () => undefined,
    signedUrl: (path) => client.signedUrl(path),
  };
}
