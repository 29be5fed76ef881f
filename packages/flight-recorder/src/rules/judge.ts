import type { Inquiry, Verdict } from "../analyse/verdict/verdict.ts";
import { survey } from "../analyse/waits/survey.ts";
import type { Job } from "../model/job.ts";
import { RULES } from "./table.ts";

export async function judge(job: Job, pace: () => Promise<void>): Promise<Verdict> {
  let inquiry: Inquiry = { ...(await survey(job, pace)), blames: [], doubts: [] };
  for (const rule of RULES) {
    await pace();
    inquiry = rule.check(inquiry);
  }
  return { ...inquiry, isStuck: [...inquiry.blames, ...inquiry.doubts].some(({ blocks }) => blocks !== false) };
}
