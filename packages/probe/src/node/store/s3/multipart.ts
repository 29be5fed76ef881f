import { DiagError, isDiagError, mapLimited } from "@diag/calls";
import { contentType } from "../../../model/store.ts";
import { type BucketClient, md5Of, md5OfEtag, unconfirmed } from "./client.ts";

const PARTS_AT_ONCE = 4;

interface Upload {
  readonly UploadId: string;
  /** Of the parts that have arrived, by part number. */
  readonly etags: ReadonlyMap<number | undefined, string | undefined>;
}

/** Uploads a large file in parts. An upload that was cut short is left open, and the next one takes over its parts. */
export async function uploadInParts(
  client: BucketClient,
  path: string,
  content: Uint8Array,
  condition: { IfNoneMatch?: "*" },
): Promise<void> {
  const { partBytes } = client.settings;
  const { UploadId, etags } = (await findOpenUpload(client, path)) ?? (await startUpload(client, path));
  const bodies = Array.from({ length: Math.ceil(content.length / partBytes) }, (_, index) =>
    content.subarray(index * partBytes, (index + 1) * partBytes),
  );
  const Parts = await mapLimited(bodies, PARTS_AT_ONCE, async (Body, index) => {
    const PartNumber = index + 1;
    if (md5OfEtag(etags.get(PartNumber)) === md5Of(Body, "hex")) return { PartNumber, ETag: etags.get(PartNumber) };
    return client.send(path, async (s3, place, options) => {
      const { ETag } = await s3.uploadPart(
        { ...place, UploadId, PartNumber, Body, ContentMD5: md5Of(Body, "base64") },
        options,
      );
      if (!ETag) throw unconfirmed();
      return { PartNumber, ETag };
    });
  });
  await client.send(path, (s3, place, options) =>
    s3.completeMultipartUpload({ ...place, ...condition, UploadId, MultipartUpload: { Parts } }, options),
  );
}

async function startUpload(client: BucketClient, path: string): Promise<Upload> {
  const { UploadId } = await client.send(path, (s3, place, options) =>
    s3.createMultipartUpload({ ...place, ContentType: contentType(path) }, options),
  );
  if (!UploadId) throw new DiagError("bucket_error", `${path}: the bucket did not start an upload`);
  return { UploadId, etags: new Map() };
}

async function findOpenUpload(client: BucketClient, path: string): Promise<Upload | undefined> {
  try {
    const UploadId = await client.send(path, async (s3, { Bucket, Key }, options) => {
      const { Uploads = [] } = await s3.listMultipartUploads({ Bucket, Prefix: Key }, options);
      return Uploads.findLast((upload) => upload.Key === Key)?.UploadId;
    });
    if (UploadId === undefined) return undefined;
    const { Parts = [] } = await client.send(path, (s3, place, options) =>
      s3.listParts({ ...place, UploadId }, options),
    );
    return { UploadId, etags: new Map(Parts.map(({ PartNumber, ETag }) => [PartNumber, ETag])) };
  } catch (error) {
    // Not every server or set of rights can list uploads. Starting afresh is always right.
    if (isDiagError(error)) return undefined;
    throw error;
  }
}
