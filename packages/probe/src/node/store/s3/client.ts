import { createHash } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { DiagError, type DiagErrorCode, systemCode } from "@diag/calls";
import { AwsV4Signer } from "aws4fetch";
import type { BucketSettings } from "./settings.ts";

const ATTEMPTS = 6;
const FIRST_BACKOFF_MS = 100;
const REQUEST_TIMEOUT_MS = 300_000;
const SIGNED_URL_SECONDS = 900;
// Errors that S3 reports with a status of 400, or even 200, and that another try may cure.
const PASSING_CODES = new Set([
  "RequestTimeout",
  "BadDigest",
  "XAmzContentSHA256Mismatch",
  "InternalError",
  "SlowDown",
]);

export interface S3Request {
  readonly method: "GET" | "PUT" | "POST" | "DELETE";
  /** Below the prefix; absent for the bucket itself. */
  readonly path?: string;
  readonly query?: Readonly<Record<string, string>>;
  readonly body?: Uint8Array;
  readonly contentType?: string;
  /** A longer reply is refused before it is read. */
  readonly maxBytes?: number | undefined;
}

export interface S3Reply {
  readonly body: Buffer;
  readonly etag: string;
}

/** Signs and sends requests, retries passing faults, and checks that an upload arrived as it was sent. */
export class S3Client {
  readonly settings: BucketSettings;
  readonly #location: string;
  readonly #signal: AbortSignal | undefined;
  readonly #signingKeys = new Map<string, ArrayBuffer>();

  constructor(location: string, settings: BucketSettings, signal: AbortSignal | undefined) {
    this.settings = settings;
    this.#location = location.replace(/\/+$/, "");
    this.#signal = signal;
  }

  async send(request: S3Request): Promise<S3Reply> {
    for (let attempt = 1; ; attempt++) {
      const outcome = await this.#attempt(request);
      if ("body" in outcome) return outcome;
      if (!outcome.passing || attempt === ATTEMPTS) {
        const tries = attempt > 1 ? `, after ${attempt} tries` : "";
        throw new DiagError(
          outcome.code,
          `${[this.#location, request.path].filter(Boolean).join("/")}: ${outcome.cause}${tries}`,
        );
      }
      await setTimeout(FIRST_BACKOFF_MS * 2 ** (attempt - 1) * (0.5 + Math.random()), undefined, {
        signal: this.#signal,
      });
    }
  }

  async signedUrl(path: string): Promise<string> {
    const url = this.#url(this.settings.publicBucketUrl, {
      method: "GET",
      path,
      query: { "X-Amz-Expires": String(SIGNED_URL_SECONDS) },
    });
    return (await this.#signer({ method: "GET", url, signQuery: true }).sign()).url.href;
  }

  async #attempt(request: S3Request): Promise<S3Reply | { code: DiagErrorCode; cause: string; passing: boolean }> {
    const { method, body = new Uint8Array(), contentType } = request;
    const md5 = createHash("md5").update(body).digest();
    const headers = {
      "x-amz-content-sha256": createHash("sha256").update(body).digest("hex"),
      ...(request.body && { "content-md5": md5.toString("base64") }),
      ...(contentType && { "content-type": contentType }),
    };
    const signed = await this.#signer({ method, url: this.#url(this.settings.bucketUrl, request), headers }).sign();
    const signal = AbortSignal.any([AbortSignal.timeout(REQUEST_TIMEOUT_MS), ...(this.#signal ? [this.#signal] : [])]);
    try {
      const response = await fetch(signed.url, {
        method,
        headers: signed.headers,
        body: request.body ?? null,
        signal,
        redirect: "manual",
      });
      if (Number(response.headers.get("content-length")) > (request.maxBytes ?? Infinity)) {
        await response.body?.cancel();
        return { code: "too_large", cause: `is past the limit of ${request.maxBytes} bytes`, passing: false };
      }
      const reply = { body: Buffer.from(await response.arrayBuffer()), etag: response.headers.get("etag") ?? "" };
      // Only the code is repeated: a server's message may quote the signed request.
      const errorCode =
        response.ok && method === "GET" ? undefined : xmlTexts(reply.body.toString(), "Code")[0]?.match(/^\w+/)?.[0];
      if (!response.ok || errorCode) return refusal(response.status, errorCode);
      // Under a KMS key, an ETag is no MD5. The server has checked Content-MD5 all the same.
      const isEncrypted = /kms/i.test(response.headers.get("x-amz-server-side-encryption") ?? "");
      if (method === "PUT" && !isEncrypted && md5OfEtag(reply.etag) !== md5.toString("hex")) {
        return { code: "bucket_error", cause: "the bucket did not confirm the bytes that were sent", passing: true };
      }
      return reply;
    } catch (error) {
      this.#signal?.throwIfAborted();
      const reason = error instanceof Error ? (systemCode(error.cause) ?? error.name) : "error";
      return { code: "bucket_unreachable", cause: `no answer from ${signed.url.host} (${reason})`, passing: true };
    }
  }

  #signer(request: {
    method: string;
    url: string;
    headers?: Record<string, string>;
    signQuery?: boolean;
  }): AwsV4Signer {
    const { credentials, region } = this.settings;
    return new AwsV4Signer({ ...request, ...credentials, region, service: "s3", cache: this.#signingKeys });
  }

  #url(bucketUrl: string, { path, query = {} }: S3Request): string {
    const key = path === undefined ? "" : (this.settings.prefix + path).split("/").map(percentEncode).join("/");
    const search = Object.entries(query).map((pair) => pair.map(percentEncode).join("="));
    return bucketUrl + key + (search.length > 0 ? `?${search.join("&")}` : "");
  }
}

function refusal(
  status: number,
  errorCode: string | undefined,
): { code: DiagErrorCode; cause: string; passing: boolean } {
  const code = status === 404 ? "not_found" : status === 403 || status === 401 ? "permission_denied" : "bucket_error";
  const advice =
    code === "permission_denied" ? ". Check the keys and their rights" : status === 301 ? ". Check --region" : "";
  const passing = (status >= 500 && status !== 501) || status === 429 || PASSING_CODES.has(errorCode ?? "");
  return { code, cause: `the bucket answered ${[status, errorCode].filter(Boolean).join(" ")}${advice}`, passing };
}

function percentEncode(text: string): string {
  return encodeURIComponent(text).replace(
    /[!'()*]/g,
    (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}

/** The ETag of a plain upload is its MD5 in quotes, and at OSS in upper case. */
export function md5OfEtag(etag: string): string {
  return etag.replaceAll('"', "").toLowerCase();
}

/** The inner markup of each `<tag>`. S3's replies are flat and have no attributes below the root. */
export function xmlElements(xml: string, tag: string): string[] {
  return xml
    .split(`<${tag}>`)
    .slice(1)
    .map((rest) => rest.split(`</${tag}>`, 1)[0] ?? "");
}

const ENTITIES: Readonly<Record<string, string>> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

export function xmlTexts(xml: string, tag: string): string[] {
  const decode = (entity: string, name: string): string =>
    name.startsWith("#") ? String.fromCodePoint(Number(name.replace("#", "0"))) : (ENTITIES[name] ?? entity);
  return xmlElements(xml, tag).map((inner) =>
    inner.replace(/&(amp|lt|gt|quot|apos|#\d{1,6}|#x[\da-fA-F]{1,5});/g, decode),
  );
}
