import { Readable } from "node:stream";
import { DiagError } from "@diag/calls";
import { contentType, type StoredFile } from "../../../model/store.ts";
import { type BucketClient, md5Of, md5OfEtag, unconfirmed } from "./client.ts";
import { uploadInParts } from "./multipart.ts";
import { Refusal } from "./refusals.ts";

export interface Listing {
  readonly files: Map<string, StoredFile>;
  readonly folders: string[];
}

/** Lists, reads and writes the objects under a run's prefix. */
export class Objects {
  readonly #client: BucketClient;
  readonly #location: string;
  /** Set once a file has been read back whole, though its ETag was not its MD5. */
  #hasOwnEtags = false;

  constructor(client: BucketClient, location: string) {
    this.#client = client;
    this.#location = location;
  }

  async list(folder: string): Promise<Listing> {
    const Prefix = this.#client.settings.prefix + (folder && `${folder}/`);
    const [files, folders, tokens] = [new Map<string, StoredFile>(), new Set<string>(), new Set<string>()];
    for (let token: string | undefined; ; ) {
      const query = { Prefix, Delimiter: "/", ContinuationToken: token };
      const page = await this.#client.send("", (s3, { Bucket }, options) =>
        s3.listObjectsV2({ Bucket, ...query }, options),
      );
      if (page.IsTruncated === undefined && page.Name === undefined)
        throw new DiagError("bucket_error", `${this.#location}: the endpoint is not an S3 server`);
      for (const { Key = "", Size = 0, ETag } of page.Contents ?? [])
        files.set(Key.slice(Prefix.length), { bytes: Size, md5: md5OfEtag(ETag) });
      for (const common of page.CommonPrefixes ?? []) folders.add((common.Prefix ?? "").slice(Prefix.length, -1));
      if (!page.IsTruncated) break;
      token = page.NextContinuationToken;
      if (!token || tokens.has(token))
        throw new DiagError("bucket_error", `${this.#location}: the listing does not go on`);
      tokens.add(token);
    }
    // Keys are anybody's text, and a folder on disk must not take one for a way out.
    const isName = (name: string): boolean => /^[^./\\][^/\\]*$/.test(name);
    return { files: new Map([...files].filter(([name]) => isName(name))), folders: [...folders].filter(isName) };
  }

  read(path: string, maxBytes = Infinity): Promise<Uint8Array> {
    return this.#client.send(path, async (s3, place, options) => {
      const { Body, ContentLength = 0 } = await s3.getObject(place, options);
      if (ContentLength <= maxBytes) return (await Body?.transformToByteArray()) ?? new Uint8Array();
      if (Body instanceof Readable) Body.destroy();
      throw new Refusal("too_large", `is past the limit of ${maxBytes} bytes`, false);
    });
  }

  /** With `onlyIfAbsent`, rejects with `output_exists` where the file is there. */
  async write(path: string, Body: Uint8Array, onlyIfAbsent: boolean): Promise<void> {
    const condition = onlyIfAbsent ? { IfNoneMatch: "*" as const } : {};
    if (Body.length > this.#client.settings.partBytes) return uploadInParts(this.#client, path, Body, condition);
    await this.#client.send(path, async (s3, place, options) => {
      const described = { ContentType: contentType(path), ContentMD5: md5Of(Body, "base64") };
      const { ETag, ServerSideEncryption = "" } = await s3.putObject(
        { ...place, ...described, ...condition, Body },
        options,
      );
      if (!ETag) throw unconfirmed();
      // Under a KMS key, and on some servers always, an ETag is no MD5. The server checks Content-MD5 all the same.
      if (this.#hasOwnEtags || ServerSideEncryption.includes("kms") || md5OfEtag(ETag) === md5Of(Body, "hex")) return;
      const stored = await this.read(path).catch(() => undefined);
      if (stored && Buffer.compare(stored, Body) !== 0) throw unconfirmed();
      this.#hasOwnEtags = stored !== undefined;
    });
  }

  async remove(path: string): Promise<void> {
    await this.#client.send(path, (s3, place, options) => s3.deleteObject(place, options));
  }
}
