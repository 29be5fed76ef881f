import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { DiagError, validate } from "@diag/calls";
import { textOf } from "@diag/io";
import { diskSource } from "@diag/io/node";
import * as z from "zod";

/** How to reach a bucket. Keys come from the AWS environment variables or profile, and are never stored. */
export interface BucketOptions {
  /** Default: `AWS_ENDPOINT_URL_S3`, `AWS_ENDPOINT_URL`, the profile's, or the region's at AWS or Alibaba. */
  readonly endpoint?: string | undefined;
  /** Default: `AWS_REGION`, `AWS_DEFAULT_REGION`, the profile's, or us-east-1. */
  readonly region?: string | undefined;
  /** Default: `AWS_PROFILE`, or "default". */
  readonly profile?: string | undefined;
  /** Put the bucket in the path, not in the host name. Default: only for endpoints other than AWS's and Alibaba's. */
  readonly pathStyle?: boolean | undefined;
  /** Larger files are uploaded in parts of this size. Default: 16 MiB. */
  readonly partBytes?: number | undefined;
}

export interface BucketSettings {
  /** The bucket's root, ending in a slash. */
  readonly bucketUrl: string;
  /** The same for browsers, which are outside the cloud's own network. */
  readonly publicBucketUrl: string;
  /** Empty, or ending in a slash. */
  readonly prefix: string;
  readonly region: string;
  readonly partBytes: number;
  readonly credentials: { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
}

type Section = ReadonlyMap<string, string>;

// S3 takes no smaller parts.
const MIN_PART_BYTES = 5 * 2 ** 20;

const text = z.string().min(1).optional();
const optionsSchema = z.object({
  endpoint: text,
  region: text,
  profile: text,
  pathStyle: z.boolean().optional(),
  partBytes: z.int().min(MIN_PART_BYTES).optional(),
});

export async function bucketSettings(
  location: string,
  given: BucketOptions,
  env = process.env,
): Promise<BucketSettings> {
  const options = validate(optionsSchema, given, "bucket", "invalid_option");
  const [, scheme, bucket, path = ""] = /^(\w+):\/\/([\w.-]+)(?:\/(.*))?$/s.exec(location) ?? [];
  const parts = path.split("/").filter(Boolean);
  if (bucket === undefined || parts.some((part) => part === "." || part === "..")) {
    throw new DiagError("invalid_option", `${location}: expected ${scheme ?? "s3"}://BUCKET/PREFIX`);
  }
  const profile = await readProfile(options.profile ?? (env.AWS_PROFILE || "default"), env);
  const namedRegion = options.region ?? (env.AWS_REGION || env.AWS_DEFAULT_REGION || profile.get("region"));
  const namedEndpoint =
    options.endpoint ?? (env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || profile.get("endpoint_url"));
  const region = namedRegion || "us-east-1";
  if (scheme === "oss" && !namedEndpoint && !namedRegion) {
    throw new DiagError("invalid_option", `${location}: OSS needs --region or --endpoint`);
  }
  const usual = scheme === "oss" ? `oss-${region.replace(/^oss-/, "")}.aliyuncs.com` : `s3.${region}.amazonaws.com`;
  const endpoint = parseEndpoint(namedEndpoint || usual);

  // OSS refuses path style. AWS's certificate does not cover a bucket with dots in the host name.
  const isOss = endpoint.hostname.endsWith(".aliyuncs.com");
  const prefersHost = isOss || (endpoint.hostname.endsWith(".amazonaws.com") && !bucket.includes("."));
  const style = profile.get("addressing_style");
  const pathStyle = options.pathStyle ?? (style === "path" || (style !== "virtual" && !prefersHost));
  const urlAt = (host: string): string =>
    `${endpoint.protocol}//${pathStyle ? `${host}${endpoint.pathname.replace(/\/$/, "")}/${bucket}` : `${bucket}.${host}`}/`;
  return {
    bucketUrl: urlAt(endpoint.host),
    publicBucketUrl: urlAt(isOss ? endpoint.host.replace("-internal.", ".") : endpoint.host),
    prefix: parts.map((part) => `${part}/`).join(""),
    region,
    partBytes: options.partBytes ?? 16 * 2 ** 20,
    credentials: credentialsOf(location, profile, options.profile === undefined ? env : {}),
  };
}

function parseEndpoint(given: string): URL {
  const address = given.includes("://") ? given : `https://${given}`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  // The text is not repeated, since it may hold a password.
  if (!url || !/^https?:$/.test(url.protocol) || url.username) {
    throw new DiagError("invalid_option", "the endpoint must be an http or https address, without a user name");
  }
  return url;
}

function credentialsOf(location: string, profile: Section, env: NodeJS.ProcessEnv): BucketSettings["credentials"] {
  const names = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];
  const [accessKeyId, secretAccessKey, sessionToken] = names.map((name) =>
    (env.AWS_ACCESS_KEY_ID ? env[name] : profile.get(name.toLowerCase()))?.trim(),
  );
  // An error about a bad header would quote it.
  if (!accessKeyId || !secretAccessKey || /[^!-~]/.test(accessKeyId + (sessionToken ?? ""))) {
    throw new DiagError(
      "no_credentials",
      `${location}: no usable keys. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or name a profile that has them`,
    );
  }
  return { accessKeyId, secretAccessKey, ...(sessionToken && { sessionToken }) };
}

async function readProfile(name: string, env: NodeJS.ProcessEnv): Promise<Section> {
  const config = await readSection(env.AWS_CONFIG_FILE || join(homedir(), ".aws/config"), [name, `profile ${name}`]);
  const keys = await readSection(env.AWS_SHARED_CREDENTIALS_FILE || join(homedir(), ".aws/credentials"), [name]);
  return new Map([...config, ...keys]);
}

/** The settings under one heading of an INI file. Those nested under `s3 =` count as the section's own. */
async function readSection(path: string, headings: readonly string[]): Promise<Section> {
  const settings = new Map<string, string>();
  let inside = false;
  for (const line of existsSync(path) ? textOf(diskSource(path)).split(/\r\n?|\n/) : []) {
    const heading = /^\s*\[([^\]]*)\]/.exec(line)?.[1];
    if (heading !== undefined) inside = headings.includes(heading.trim().replace(/\s+/, " ").replaceAll('"', ""));
    const [, key, value = ""] = /^\s*(\w+)\s*[=:](.*)$/.exec(line) ?? [];
    if (inside && key) settings.set(key.toLowerCase(), value.replace(/\s[#;].*/, "").trim());
  }
  return settings;
}
