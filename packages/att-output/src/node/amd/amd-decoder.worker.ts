// The child process of `--decoder amd`: takes one job, answers, and ends.
import { messageOf } from "@diag/calls";
import { type AmdJob, type AmdOutcome, RECORDS_DESCRIPTOR } from "./job.ts";

async function decode(job: AmdJob): Promise<AmdOutcome> {
  const native = await import("./call-library.ts").catch(() => undefined);
  if (!native) return { kind: "no_koffi" };
  try {
    return native.callLibrary(job, RECORDS_DESCRIPTOR);
  } catch (error) {
    return { kind: "refused", reason: messageOf(error) };
  }
}

process.once("message", async (job: AmdJob) => {
  process.send?.(await decode(job), () => process.disconnect());
});
