import { createHash } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { GetObjectCommand, S3, type S3ClientConfig } from "@aws-sdk/client-s3";
import { getSignedUrl } from "@aws-sdk/s3-request-presigner";
import { Refusal } from "./refusals.ts";
import type { BucketSettings } from "./settings.ts";

const ATTEMPTS = 6;
const FIRST_BACKOFF_MS = 100;
const REQUEST_TIMEOUT_MS = 300_000;
const SIGNED_URL_SECONDS = 900;

// The SDK hands its settings on to its readers of ~/.aws, which otherwise read each file once in a process.
const FRESH_FILES: object = { ignoreCache: true };

const SILENT = { debug() {}, info() {}, warn() {}, error() {} };

type Request<T> = (s3: S3, place: { Bucket: string; Key: string }, options: { abortSignal: AbortSignal }) => Promise<T>;

/** Sends requests through the AWS SDK. It retries passing faults, follows the bucket to its region, and renews its keys. */
export class BucketClient {
  readonly settings: BucketSettings;
  readonly #location: string;
  readonly #signal: AbortSignal | undefined;
  #region: string;
  #s3: S3;

  constructor(location: string, settings: BucketSettings, signal: AbortSignal | undefined) {
    this.settings = settings;
    this.#location = location.replace(/\/+$/, "");
    this.#signal = signal;
    this.#region = settings.region;
    this.#s3 = this.#connect();
  }

  /** `path` is below the prefix, and empty for the bucket itself. */
  async send<T>(path: string, request: Request<T>): Promise<T> {
    const { bucket, prefix, endpoint } = this.settings;
    for (let attempt = 1; ; attempt++) {
      const [s3, region] = [this.#s3, this.#region];
      const abortSignal = AbortSignal.any([
        AbortSignal.timeout(REQUEST_TIMEOUT_MS),
        ...(this.#signal ? [this.#signal] : []),
      ]);
      try {
        return await request(s3, { Bucket: bucket, Key: prefix + path }, { abortSignal });
      } catch (error) {
        this.#signal?.throwIfAborted();
        const refusal = Refusal.of(error, endpoint ? new URL(endpoint).host : `S3 in ${region}`);
        const hasMoved = refusal.region !== undefined && refusal.region !== region;
        const needsKeys = refusal.code === "no_credentials";
        if (refusal.region) this.#region = refusal.region;
        // A new client reads the keys anew.
        if ((hasMoved || needsKeys) && this.#s3 === s3) this.#s3 = this.#connect();
        const mayWork = refusal.isPassing || hasMoved || (needsKeys && attempt === 1);
        if (!mayWork || attempt === ATTEMPTS)
          throw refusal.toError([this.#location, path].filter(Boolean).join("/"), needsKeys ? 1 : attempt);
      }
      await setTimeout(FIRST_BACKOFF_MS * 2 ** (attempt - 1) * (0.5 + Math.random()), undefined, {
        signal: this.#signal,
      });
    }
  }

  /** For browsers, which are outside the cloud's own network. */
  signedUrl(path: string): Promise<string> {
    const { endpoint } = this.settings;
    const outside = endpoint?.replace(/-internal(?=\.aliyuncs\.com\/)/, "");
    return this.send(path, (s3, place) => {
      const signer =
        outside === endpoint ? s3 : this.#connect({ endpoint: String(outside), credentials: s3.config.credentials });
      return getSignedUrl(signer, new GetObjectCommand(place), { expiresIn: SIGNED_URL_SECONDS });
    });
  }

  #connect(overrides: S3ClientConfig = {}): S3 {
    const { endpoint, addressing, profile, credentials } = this.settings;
    return new S3({
      ...(endpoint && { endpoint }),
      ...(profile && { profile }),
      ...(credentials && { credentials: { ...credentials } }),
      ...(endpoint && addressing === "custom-domain" && { endpointProvider: () => ({ url: new URL(endpoint) }) }),
      region: this.#region,
      forcePathStyle: addressing === "path",
      ...FRESH_FILES,
      maxAttempts: 1,
      logger: SILENT,
      // OSS refuses the SDK's newer checksums, and some servers never answer an Expect header.
      requestChecksumCalculation: "WHEN_REQUIRED",
      responseChecksumValidation: "WHEN_REQUIRED",
      expectContinueHeader: false,
      ...overrides,
    });
  }
}

export function md5Of(bytes: Uint8Array, encoding: "hex" | "base64"): string {
  return createHash("md5").update(bytes).digest(encoding);
}

/** The ETag of a plain upload is mostly its MD5 in quotes, and at OSS in upper case. */
export function md5OfEtag(etag = ""): string {
  return etag.replaceAll('"', "").toLowerCase();
}

export function unconfirmed(): Refusal {
  return new Refusal("bucket_error", "the bucket did not confirm the bytes that were sent", true);
}
