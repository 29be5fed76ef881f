import type { BucketOptions, CheckRunOptions, formatResult } from "@diag/probe";
import { type Command, InvalidArgumentError } from "commander";
import type { Host } from "../../host.ts";

export const RUN_HELP = "a folder, s3://BUCKET/PREFIX or oss://BUCKET/PREFIX";

export interface RunFlags extends BucketOptions {
  json?: true;
}

export function addBucketFlags(command: Command): Command {
  return command
    .optionsGroup("Buckets (keys come from wherever the AWS tools find them):")
    .option("--endpoint <url>", "the S3 or OSS server")
    .option("--custom-domain <url>", "a domain that is mapped to the bucket itself, as OSS may need")
    .option("--region <name>", "its region")
    .option("--profile <name>", "the AWS profile")
    .option("--path-style", "put the bucket in the path, not in the host name");
}

export function addRunFlags(command: Command): Command {
  return addBucketFlags(command.option("--json", "print JSON"));
}

export function storeOptions(
  { endpoint, customDomain, region, profile, pathStyle }: BucketOptions,
  host: Host,
): Pick<CheckRunOptions, "bucket" | "signal"> {
  // The AWS SDK's notice about Node 20 is meant for whoever picks its version, and the bundle fixes that.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  return { signal: host.task.signal, bucket: { endpoint, customDomain, region, profile, pathStyle } };
}

export function runOptions(
  flags: BucketOptions,
  host: Host,
): Pick<CheckRunOptions, "bucket" | "signal" | "onProgress"> {
  return { ...host.task, ...storeOptions(flags, host) };
}

/** Prints a result, and exits 1 if it holds a finding or a value that failed, or is undecided. */
export async function printResult(
  result: Parameters<typeof formatResult>[0],
  flags: RunFlags,
  host: Host,
): Promise<void> {
  if (flags.json) host.printJson(result);
  else host.print((await import("@diag/probe")).formatResult(result, host.text));
  if (("findings" in result && result.status !== "healthy") || ("failed" in result && result.failed > 0))
    host.markFinding();
}

export function valueRange(text: string): [number, number] {
  const ends = text.replace(/^\s*[[(]|[\])]\s*$/g, "").split(",");
  const [low = Number.NaN, high = Number.NaN] = ends.map((end) => (end.trim() === "" ? Number.NaN : Number(end)));
  if (ends.length !== 2 || !(low < high) || !Number.isFinite(high - low))
    throw new InvalidArgumentError("Expected LOW,HIGH, such as --range=-1,1.");
  return [low, high];
}
