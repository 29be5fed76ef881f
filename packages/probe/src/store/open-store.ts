import { DiagError } from "@diag/calls";
import { folderStore } from "./folder-store.ts";
import type { BucketOptions } from "./s3/settings.ts";
import type { Store } from "./store.ts";

/** The options of every call that takes a run, which may be a folder, `s3://BUCKET/PREFIX` or `oss://BUCKET/PREFIX`. */
export interface StoreOptions {
  readonly bucket?: BucketOptions | undefined;
  readonly signal?: AbortSignal | undefined;
}

export async function openStore(location: string, options: StoreOptions): Promise<Store> {
  if (typeof location !== "string" || location === "")
    throw new DiagError("invalid_option", "the run needs a path or a URL");
  const scheme = /^([a-z\d]+):\/\//i.exec(location)?.[1];
  if (scheme === undefined) return folderStore(location);
  if (scheme !== "s3" && scheme !== "oss") {
    throw new DiagError("unsupported", `${location}: a run is a folder, s3://BUCKET/PREFIX or oss://BUCKET/PREFIX`);
  }
  const { bucketStore } = await import("./s3/bucket-store.ts");
  return bucketStore(location, options.bucket ?? {}, options.signal);
}
