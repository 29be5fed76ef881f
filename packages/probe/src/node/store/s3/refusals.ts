import { DiagError, type DiagErrorCode, systemCode } from "@diag/calls";
import * as z from "zod";

/** What the SDK's errors carry. */
const failureSchema = z.object({
  name: z.string().catch("Error"),
  Code: z.string().optional().catch(undefined),
  Region: z.string().optional().catch(undefined),
  $metadata: z.object({ httpStatusCode: z.number().optional() }).optional(),
  $response: z
    .object({ statusCode: z.number(), headers: z.record(z.string(), z.string()) })
    .optional()
    .catch(undefined),
});

// Source: https://docs.aws.amazon.com/AmazonS3/latest/API/ErrorResponses.html
const KNOWN: Readonly<Record<string, { code: DiagErrorCode; advice: string; isPassing?: true }>> = {
  NoSuchBucket: { code: "bucket_error", advice: "The bucket does not exist" },
  // The SDK corrects its clock by the reply's, so another try may do.
  RequestTimeTooSkewed: {
    code: "bucket_error",
    advice: "This machine's clock is too far from the bucket's",
    isPassing: true,
  },
  ExpiredToken: { code: "no_credentials", advice: "The keys have expired" },
  SecurityTokenExpired: { code: "no_credentials", advice: "The keys have expired" },
  // Source: https://www.alibabacloud.com/help/id/oss/user-guide/access-buckets-via-custom-domain-names
  PublicEndpointForbidden: {
    code: "bucket_error",
    advice: "Map a domain to the bucket, and give it with --custom-domain",
  },
  PreconditionFailed: { code: "output_exists", advice: "A file of this name is there, and the keys cannot read it" },
};
// S3 reports these with a status of 400, or even 200, and another try may cure them.
const PASSING_CODES = new Set([
  "RequestTimeout",
  "BadDigest",
  "XAmzContentSHA256Mismatch",
  "InternalError",
  "SlowDown",
]);

/** A request that failed. Only the server's code is repeated: its message may quote the signed request. */
export class Refusal {
  readonly code: DiagErrorCode;
  readonly cause: string;
  readonly isPassing: boolean;
  /** The bucket's, if the reply names it. */
  readonly region: string | undefined;

  constructor(code: DiagErrorCode, cause: string, isPassing: boolean, region?: string) {
    this.code = code;
    this.cause = cause;
    this.isPassing = isPassing;
    this.region = region;
  }

  static of(error: unknown, host: string): Refusal {
    if (error instanceof Refusal) return error;
    const { name = "Error", Code, Region, $metadata, $response } = failureSchema.safeParse(error).data ?? {};
    if (/^(Credentials|Token)ProviderError$/.test(name)) {
      const advice = "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, name a profile that has keys, or sign in again";
      return new Refusal("no_credentials", `no usable keys. ${advice}`, false);
    }
    const status = $response?.statusCode ?? $metadata?.httpStatusCode;
    if (status === undefined)
      return new Refusal("bucket_unreachable", `no answer from ${host} (${systemCode(error) ?? name})`, true);

    const errorCode = Code?.match(/^\w+/)?.[0] ?? "";
    const known = Object.hasOwn(KNOWN, errorCode) ? KNOWN[errorCode] : undefined;
    const code =
      known?.code ??
      (status === 404 ? "not_found" : status === 403 || status === 401 ? "permission_denied" : "bucket_error");
    const advice =
      known?.advice ??
      (code === "permission_denied" ? "Check the keys and their rights" : status === 301 ? "Check --region" : "");
    // The SDK gives an error inside a 200 the status 503.
    const isBusy = ((status >= 500 && status !== 501) || status === 429) && !errorCode.startsWith("Invalid");
    const region = ($response?.headers["x-amz-bucket-region"] ?? Region)?.match(/^[a-z\d-]{1,32}$/)?.[0];
    const cause = `the bucket answered ${status} ${errorCode}`.trim() + (advice && `. ${advice}`);
    return new Refusal(code, cause, isBusy || known?.isPassing === true || PASSING_CODES.has(errorCode), region);
  }

  toError(subject: string, tries: number): DiagError {
    return new DiagError(this.code, `${subject}: ${this.cause}${tries > 1 ? `, after ${tries} tries` : ""}`);
  }
}
