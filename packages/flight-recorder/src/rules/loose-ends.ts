import { at } from "@diag/stats";
import { type Doubt, placeOf } from "../analyse/verdict/verdict.ts";
import { asBlockers, type Situation } from "../analyse/waits/collective-waits.ts";
import { WaitGraph } from "../analyse/waits/wait-graph.ts";
import type { Job } from "../model/job.ts";
import { adding, culpritsOf, faultyRanks, type Rule } from "./rule.ts";

/**
 * `all_arrived` is open if all have issued a matching operation and none finishes: the network, a GPU, or a job that
 * was still running.
 */
export const LOOSE_ENDS: Rule<"all_arrived"> = {
  explanations: {
    all_arrived: {
      summary: ({ who, what }) =>
        `The ${what} is unfinished on ${who}, though everyone has issued it and the calls match.`,
      advice:
        "If the job was still running, or saved its dumps right after that call, take them again a second later. Otherwise suspect the network or a GPU: TORCH_NCCL_ENABLE_TIMING=1 shows whose kernel never started.",
    },
  },
  check(inquiry) {
    const { situation, blames, doubts } = inquiry;
    const moving = [...situation.states.keys()].filter((rank) => situation.states[rank]?.kind === "moving");
    const holders = [...new Set([...faultyRanks(inquiry), ...moving])];
    const stuckGpus = new Set(culpritsOf(blames.filter(({ cause }) => cause === "gpu_fault")));
    const graph = withKnownFaults(inquiry.graph, holders, stuckGpus);
    // No wait ends at a possible cycle, or at a mismatch that went through.
    const ends = doubts.filter(({ question, mismatch }) => question !== "possible_deadlock" && !mismatch);
    const roots = new Set([...holders, ...ends.flatMap(({ suspects }) => suspects)]);
    return adding({ ...inquiry, graph }, { doubts: findLooseEnds(situation, graph, roots) });
  },
};

/** Adds the edges that only the faults show: to a member whose GPU is stuck, and from a wait on somebody out of sight. */
function withKnownFaults({ waits }: WaitGraph, holders: readonly number[], stuckGpus: ReadonlySet<number>): WaitGraph {
  const anyHolder = asBlockers(holders, "maybe");
  return new WaitGraph(
    waits.map((wait) => {
      if (wait.blockers.length > 0) return wait;
      return {
        ...wait,
        blockers: wait.open
          ? anyHolder
          : asBlockers(
              wait.waiters.filter((rank) => stuckGpus.has(rank)),
              "sure",
            ),
      };
    }),
  );
}

/** Says what is stuck among the waiting ranks that lead to none of `roots`. */
function findLooseEnds({ rollCall: { job } }: Situation, graph: WaitGraph, roots: ReadonlySet<number>): Doubt[] {
  const explained = new Set([...roots, ...graph.upstream(roots).flatMap(({ wait }) => wait.waiters)]);
  const waits = graph.waits.filter(({ waiters }) => waiters.some((rank) => !explained.has(rank)));
  const ends = waits.filter(({ blockers, waiters }) => {
    const own = new Set(waiters);
    return blockers.every(({ rank }) => own.has(rank));
  });

  const doubts = ends.map((wait): Doubt => {
    const place = placeOf(wait);
    if (wait.blockers.length > 0)
      return { question: "missing_dumps", suspects: wait.blockers.map(({ rank }) => rank), place };
    if (!wait.open) return { question: "all_arrived", suspects: wait.waiters, place };
    const isFirstUse = wait.census?.seq === 1;
    if (wait.kind === "collective" && !isFirstUse && !job.worldSizeKnown) {
      return { question: "hidden_member", suspects: [job.ranks.length, ...unreadRanks(job)], place };
    }
    // Whoever it waits for is waiting too, so the ranks that wait for it may close a cycle.
    const behind = graph.upstream(wait.waiters).flatMap((link) => link.wait.waiters);
    return {
      question: wait.kind === "collective" ? "hidden_member" : "unrecorded_transfers",
      suspects: [...wait.waiters, ...behind],
      place,
    };
  });

  const endRanks = ends.flatMap(({ waiters }) => waiters);
  for (const rank of [...endRanks, ...graph.upstream(endRanks).flatMap(({ wait }) => wait.waiters)])
    explained.add(rank);
  const rest = new Set(waits.flatMap(({ waiters }) => waiters).filter((rank) => !explained.has(rank)));
  for (const cycle of graph.cycles(rest, ["sure", "queued", "likely", "maybe"])) {
    const [wait] = graph.waitsOf(at(cycle, 0));
    doubts.push({ question: "possible_deadlock", suspects: cycle, place: wait && placeOf(wait) });
  }
  return doubts;
}

function unreadRanks({ ranks }: Job): number[] {
  return ranks.filter(({ recordings }) => recordings.length === 0).map(({ rank }) => rank);
}
