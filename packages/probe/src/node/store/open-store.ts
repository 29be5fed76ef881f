import { DiagError, type OptionNames } from "@diag/calls";
import type { Store } from "../../model/store.ts";
import { folderStore } from "./folder-store.ts";
import type { BucketOptions } from "./s3/settings.ts";

/** The options of every call that takes a run, which may be a folder, `s3://BUCKET/PREFIX` or `oss://BUCKET/PREFIX`. */
export interface StoreOptions {
  readonly bucket?: BucketOptions | undefined;
  readonly signal?: AbortSignal | undefined;
}

export const STORE_OPTIONS: OptionNames<StoreOptions> = { bucket: true, signal: true };

const SCHEME = /^([a-z\d]+):\/\//i;

export function isUrl(location: string): boolean {
  return SCHEME.test(location);
}

/** A destination may be written with keys that cannot list the bucket. */
export async function openStore(location: string, options: StoreOptions, isDestination = false): Promise<Store> {
  options.signal?.throwIfAborted();
  if (typeof location !== "string" || location === "")
    throw new DiagError("invalid_option", "the run needs a path or a URL");
  const scheme = SCHEME.exec(location)?.[1];
  if (scheme === undefined) return folderStore(location);
  if (scheme !== "s3" && scheme !== "oss") {
    throw new DiagError("unsupported", `${location}: a run is a folder, s3://BUCKET/PREFIX or oss://BUCKET/PREFIX`);
  }
  const { bucketStore } = await import("./s3/bucket-store.ts");
  return bucketStore(location, options.bucket ?? {}, { signal: options.signal, isDestination });
}
