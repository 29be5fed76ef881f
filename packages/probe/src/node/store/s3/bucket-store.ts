import { DiagError } from "@diag/calls";
import { contentType, type Store, type StoredFile } from "../../../model/store.ts";
import { md5OfEtag, S3Client, xmlElements, xmlTexts } from "./client.ts";
import { uploadInParts } from "./multipart.ts";
import { type BucketOptions, bucketSettings } from "./settings.ts";

/** A run under a prefix of an S3 or OSS bucket. */
export async function bucketStore(location: string, options: BucketOptions, signal?: AbortSignal): Promise<Store> {
  const client = new S3Client(location, await bucketSettings(location, options), signal);

  async function listAllPages(folder: string): Promise<{ files: Map<string, StoredFile>; folders: string[] }> {
    const prefix = client.settings.prefix + (folder && `${folder}/`);
    const [files, folders] = [new Map<string, StoredFile>(), new Set<string>()];
    const tokens = new Set<string>();
    for (let page: Record<string, string> = {}; ; ) {
      const query = { "list-type": "2", prefix, delimiter: "/", ...page };
      const xml = (await client.send({ method: "GET", query })).body.toString();
      if (!xml.includes("<ListBucketResult"))
        throw new DiagError("bucket_error", `${location}: the endpoint is not an S3 server`);
      for (const object of xmlElements(xml, "Contents")) {
        const [key = "", size, etag = ""] = ["Key", "Size", "ETag"].map((tag) => xmlTexts(object, tag)[0]);
        files.set(key.slice(prefix.length), { bytes: Number(size), md5: md5OfEtag(etag) });
      }
      for (const common of xmlElements(xml, "CommonPrefixes"))
        folders.add(xmlTexts(common, "Prefix").join("").slice(prefix.length, -1));
      if (xmlTexts(xml, "IsTruncated")[0] !== "true") break;
      const [token] = xmlTexts(xml, "NextContinuationToken");
      if (!token || tokens.has(token)) throw new DiagError("bucket_error", `${location}: the listing does not go on`);
      tokens.add(token);
      page = { "continuation-token": token };
    }
    // Keys are anybody's text, and a folder on disk must not take one for a way out.
    const isName = (name: string): boolean => /^[^./\\][^/\\]*$/.test(name);
    return { files: new Map([...files].filter(([name]) => isName(name))), folders: [...folders].filter(isName) };
  }

  return {
    location,
    name: location.replace(/\/+$/, "").replace(/.*\//, ""),
    async list(folder) {
      const { files, folders } = await listAllPages(folder);
      return { files: [...files.keys()], folders };
    },
    sizes: async (folder) => (await listAllPages(folder)).files,
    read: async (path, maxBytes) => (await client.send({ method: "GET", path, maxBytes })).body,
    async write(path, content) {
      const body = typeof content === "string" ? Buffer.from(content) : content;
      if (body.length > client.settings.partBytes) await uploadInParts(client, path, body);
      else await client.send({ method: "PUT", path, body, contentType: contentType(path) });
    },
    remove: async (path) => void (await client.send({ method: "DELETE", path })),
    removeFolder: async () => undefined,
    signedUrl: (path) => client.signedUrl(path),
  };
}
