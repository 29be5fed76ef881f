import { createHash } from "node:crypto";
import { DiagError, isDiagError, mapLimited } from "@diag/calls";
import { contentType } from "../../../model/store.ts";
import { md5OfEtag, type S3Client, xmlElements, xmlTexts } from "./client.ts";

const PARTS_AT_ONCE = 4;

/** Uploads a large file in parts. An upload that was cut short is left open, and the next one takes over its parts. */
export async function uploadInParts(client: S3Client, path: string, content: Uint8Array): Promise<void> {
  const { partBytes } = client.settings;
  const { uploadId, etags } = (await findOpenUpload(client, path)) ?? (await startUpload(client, path));
  const parts = Array.from({ length: Math.ceil(content.length / partBytes) }, (_, index) =>
    content.subarray(index * partBytes, (index + 1) * partBytes),
  );
  const listed = await mapLimited(parts, PARTS_AT_ONCE, async (body, index) => {
    const partNumber = String(index + 1);
    const arrived = etags.get(partNumber) ?? "";
    const isThere = md5OfEtag(arrived) === createHash("md5").update(body).digest("hex");
    const etag = isThere
      ? arrived
      : (await client.send({ method: "PUT", path, query: { partNumber, uploadId }, body })).etag;
    return `<Part><PartNumber>${partNumber}</PartNumber><ETag>${etag}</ETag></Part>`;
  });
  const body = Buffer.from(`<CompleteMultipartUpload>${listed.join("")}</CompleteMultipartUpload>`);
  const reply = await client.send({ method: "POST", path, query: { uploadId }, body, contentType: "application/xml" });
  if (!reply.body.includes("CompleteMultipartUploadResult")) {
    throw new DiagError("bucket_error", `${path}: the bucket did not confirm the upload`);
  }
}

interface Upload {
  readonly uploadId: string;
  /** Of the parts that have arrived, by part number. */
  readonly etags: ReadonlyMap<string, string>;
}

async function startUpload(client: S3Client, path: string): Promise<Upload> {
  const reply = await client.send({ method: "POST", path, query: { uploads: "" }, contentType: contentType(path) });
  const [uploadId] = xmlTexts(reply.body.toString(), "UploadId");
  if (!uploadId) throw new DiagError("bucket_error", `${path}: the bucket did not start an upload`);
  return { uploadId, etags: new Map() };
}

async function findOpenUpload(client: S3Client, path: string): Promise<Upload | undefined> {
  const key = client.settings.prefix + path;
  const field = (xml: string, tag: string): string => xmlTexts(xml, tag)[0] ?? "";
  try {
    const uploads = await client.send({ method: "GET", query: { uploads: "", prefix: key } });
    const upload = xmlElements(uploads.body.toString(), "Upload").findLast((xml) => field(xml, "Key") === key);
    if (upload === undefined) return undefined;
    const uploadId = field(upload, "UploadId");
    const parts = xmlElements(
      (await client.send({ method: "GET", path, query: { uploadId } })).body.toString(),
      "Part",
    );
    return { uploadId, etags: new Map(parts.map((xml) => [field(xml, "PartNumber"), field(xml, "ETag")])) };
  } catch (error) {
    // Not every server or set of rights can list uploads. Starting afresh is always right.
    if (isDiagError(error)) return undefined;
    throw error;
  }
}
