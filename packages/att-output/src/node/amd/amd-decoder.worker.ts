// The child process of `--decoder amd`: takes one job, answers, and ends.
import { type AmdJob, type AmdOutcome, RECORDS_DESCRIPTOR } from "./job.ts";

async function decode(job: AmdJob): Promise<AmdOutcome> {
  try {
    const { callLibrary } = await import("./call-library.ts");
    return callLibrary(job, RECORDS_DESCRIPTOR);
  } catch (error) {
    return { kind: "refused", reason: error instanceof Error ? error.message : String(error) };
  }
}

process.once("message", async (job: AmdJob) => {
  process.send?.(await decode(job), () => process.disconnect());
});
