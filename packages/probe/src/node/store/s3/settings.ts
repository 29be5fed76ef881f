import { DiagError, validate } from "@diag/calls";
import { loadSharedConfigFiles, parseKnownFiles } from "@smithy/core/config";
import * as z from "zod";

/** How to reach a bucket. Keys come from wherever the AWS SDK finds them, and are never stored. */
export interface BucketOptions {
  /** Default: `AWS_ENDPOINT_URL_S3`, `AWS_ENDPOINT_URL`, the profile's or its `[services]` section's, or the region's at AWS or Alibaba. */
  readonly endpoint?: string | undefined;
  /** Default: `AWS_REGION`, `AWS_DEFAULT_REGION`, the profile's, or us-east-1. */
  readonly region?: string | undefined;
  /** Default: `AWS_PROFILE`, or "default". */
  readonly profile?: string | undefined;
  /** Put the bucket in the path, not in the host name. Default: only for endpoints other than AWS's and Alibaba's. */
  readonly pathStyle?: boolean | undefined;
  /** A domain that stands for the bucket itself, such as one mapped to an OSS bucket. It takes the place of `endpoint`. */
  readonly customDomain?: string | undefined;
  /** Larger files are uploaded in parts of this size. Default: 16 MiB. */
  readonly partBytes?: number | undefined;
}

export interface BucketSettings {
  readonly bucket: string;
  /** Absent for AWS itself, whose address the SDK works out from the region. */
  readonly endpoint: string | undefined;
  readonly addressing: "host" | "path" | "custom-domain";
  readonly profile: string | undefined;
  /** Empty, or ending in a slash. */
  readonly prefix: string;
  readonly region: string;
  readonly partBytes: number;
  /** Where the SDK would not choose as the AWS CLI does: the environment's win over `AWS_PROFILE`, though not over a profile that is named. */
  readonly credentials: { accessKeyId: string; secretAccessKey: string; sessionToken?: string } | undefined;
}

// S3 takes no smaller parts.
const MIN_PART_BYTES = 5 * 2 ** 20;

const text = z.string().min(1).optional();
const optionsSchema = z.object({
  endpoint: text,
  customDomain: text,
  region: text,
  profile: text,
  pathStyle: z.boolean().optional(),
  partBytes: z.int().min(MIN_PART_BYTES).optional(),
});

export async function bucketSettings(location: string, given: BucketOptions): Promise<BucketSettings> {
  const options = validate(optionsSchema, given, "bucket", "invalid_option");
  const [, scheme, bucket, path = ""] = /^(\w+):\/\/([\w.-]+)(?:\/(.*))?$/s.exec(location) ?? [];
  const parts = path.split("/").filter(Boolean);
  if (bucket === undefined || parts.some((part) => part === "." || part === "..")) {
    throw new DiagError("invalid_option", `${location}: expected ${scheme ?? "s3"}://BUCKET/PREFIX`);
  }
  const { env } = process;
  const { profile, services, keys } = await readProfile(location, options.profile ?? (env.AWS_PROFILE || "default"));
  const region = options.region ?? (env.AWS_REGION || env.AWS_DEFAULT_REGION || profile.region);
  const configured =
    env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || services["s3.endpoint_url"] || profile.endpoint_url;
  const atOss = scheme === "oss" && region ? `oss-${region.replace(/^oss-/, "")}.aliyuncs.com` : undefined;
  const named = options.customDomain ?? options.endpoint ?? configured ?? atOss;
  if (scheme === "oss" && !named)
    throw new DiagError("invalid_option", `${location}: OSS needs --region, --endpoint or --custom-domain`);
  const endpoint = named ? parseEndpoint(named) : undefined;

  // OSS refuses path style. Most other servers know nothing else.
  const prefersHost = !endpoint || /\.(aliyuncs\.com|amazonaws\.com(\.cn)?)$/.test(endpoint.hostname);
  const style = profile["s3.addressing_style"];
  const pathStyle = options.pathStyle ?? (style === "path" || (style !== "virtual" && !prefersHost));
  return {
    bucket,
    endpoint: endpoint?.href,
    addressing: options.customDomain ? "custom-domain" : pathStyle ? "path" : "host",
    profile: options.profile,
    prefix: parts.map((part) => `${part}/`).join(""),
    region: region || "us-east-1",
    partBytes: options.partBytes ?? 16 * 2 ** 20,
    credentials: (options.profile === undefined ? keysOfEnvironment(location) : undefined) ?? keys,
  };
}

type Section = Readonly<Record<string, string | undefined>>;

/** The AWS CLI takes a setting's name in any case, and the SDK only in lower case. `keys` are those that it would miss. */
async function readProfile(
  location: string,
  name: string,
): Promise<{ profile: Section; services: Section; keys: BucketSettings["credentials"] }> {
  const lowered = (section: Section = {}): Section =>
    Object.fromEntries(Object.entries(section).map(([key, value]) => [key.toLowerCase(), value]));
  const written = (await parseKnownFiles({ ignoreCache: true }))[name];
  const profile = lowered(written);
  const services = (await loadSharedConfigFiles({ ignoreCache: true })).configFile[`services.${profile.services}`];
  // Going on would send the run to Amazon in place of the user's own server.
  if (profile.services && !services)
    throw new DiagError(
      "invalid_option",
      `${location}: the profile "${name}" names [services ${profile.services}], which the AWS config lacks`,
    );
  const {
    aws_access_key_id: accessKeyId,
    aws_secret_access_key: secretAccessKey,
    aws_session_token: sessionToken,
  } = profile;
  const keys =
    accessKeyId && secretAccessKey && !written?.aws_access_key_id
      ? { accessKeyId, secretAccessKey, ...(sessionToken && { sessionToken }) }
      : undefined;
  return { profile, services: lowered(services), keys };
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

function keysOfEnvironment(location: string): BucketSettings["credentials"] {
  const names = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];
  const [accessKeyId, secretAccessKey, sessionToken] = names.map((name) => process.env[name]?.trim());
  if (!accessKeyId || !secretAccessKey) return undefined;
  if (/[^!-~]/.test(accessKeyId + (sessionToken ?? "")))
    throw new DiagError(
      "no_credentials",
      `${location}: AWS_ACCESS_KEY_ID or AWS_SESSION_TOKEN holds a character that no key has`,
    );
  return { accessKeyId, secretAccessKey, ...(sessionToken && { sessionToken }) };
}
