import type { Job } from "../../model/job.ts";
import { HiddenMembers } from "../states/hidden-members.ts";
import { withHiddenTimeouts } from "../states/hidden-timeouts.ts";
import { findMismatches, type Mismatch } from "../states/mismatches.ts";
import { findRankStates } from "../states/rank-states.ts";
import { RollCall } from "../states/roll-call.ts";
import { findCollectiveWaits, type Situation } from "./collective-waits.ts";
import { Transfers } from "./transfer-waits.ts";
import { WaitGraph } from "./wait-graph.ts";

/** Where each rank stands, and who waits for whom. */
export interface Survey {
  readonly situation: Situation;
  readonly transfers: Transfers;
  readonly graph: WaitGraph;
}

export async function survey(job: Job, pace: () => Promise<void>): Promise<Survey> {
  const rollCall = new RollCall(job);
  const transfers = new Transfers(job);
  const mismatches: Mismatch[] = [];
  for (const group of job.groups) {
    await pace();
    mismatches.push(...findMismatches(job, group));
  }
  for (const mismatch of transfers.mismatches()) mismatches.push(mismatch);
  await pace();
  const states = withHiddenTimeouts(rollCall, findRankStates(rollCall, mismatches));
  const situation = { rollCall, states, mismatches, hidden: new HiddenMembers(rollCall, states) };
  return {
    situation,
    transfers,
    graph: new WaitGraph([...findCollectiveWaits(situation), ...transfers.waits(situation)]),
  };
}
