// What the rules over logs share.
import type { Inquiry, Place } from "../analyse/verdict/verdict.ts";
import type { Testimony, Timeout } from "../model/testimony.ts";

export const JOB: Place = { group: undefined, seq: undefined, name: "job", entry: undefined };

/** The logs, unless an earlier rule has named a culprit. */
export function openTestimony({ situation, blames }: Inquiry): Testimony | undefined {
  return blames.length > 0 ? undefined : situation.rollCall.job.testimony;
}

export function placeOfTimeout({ group, seq, operation }: Timeout): Place {
  return { group: undefined, loggedGroup: group, seq, name: operation, entry: undefined };
}
