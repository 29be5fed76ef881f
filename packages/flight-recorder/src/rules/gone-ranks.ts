import { placeOf } from "../analyse/verdict/verdict.ts";
import type { Situation } from "../analyse/waits/collective-waits.ts";
import { valueAt } from "../model/column.ts";
import { type Job, lastEntries, type Rank } from "../model/job.ts";
import { agree } from "../model/wording.ts";
import { JOB } from "./logged.ts";
import type { Rule } from "./rule.ts";

const SHUTTING_DOWN = /^(destroy_process_group|_shutdown|_exitfunc|stop_debug_server)$/;

/**
 * In a running job in which a few processes have ended and the rest stand still, those are `unresponsive`. A rank that
 * waited until its timeout is gone too, and is only a victim.
 *
 * On Gloo the survivors fail at different points, so their dumps alone lead anywhere.
 */
export const GONE_RANKS: Rule = {
  explanations: {},
  check(inquiry) {
    const { situation, graph, blames } = inquiry;
    const { job } = situation.rollCall;
    const gone = job.ranks.filter(({ observation }) => observation?.silence === "gone").map(({ rank }) => rank);
    const others = job.ranks.filter(({ rank }) => !gone.includes(rank));
    if (blames.length > 0 || gone.length === 0 || !others.every(standsStill) || !areMembers(situation, gone))
      return inquiry;
    // Where nothing waits, most ranks may simply have finished.
    if (gone.length > others.length || (gone.length > 1 && graph.waits.length === 0)) return inquiry;
    if (mayHaveTimedOut(job) && others.some(({ rank }) => graph.waitsOn(rank).length > 0)) return inquiry;
    const [wait] = gone.flatMap((rank) => graph.waitsOn(rank));
    const logged = {
      detail: `${agree(gone, "is", "are")} gone, and the other ranks stand still`,
      evidence: [`${agree(gone, "Its debug server refuses", "Their debug servers refuse")} connections.`],
      victims: others.map(({ rank }) => rank),
    };
    const place = wait ? placeOf(wait) : JOB;
    return { ...inquiry, blames: [{ cause: "unresponsive", culprits: gone, place, blocks: true, logged }], doubts: [] };
  },
};

function standsStill({ observation, recordings }: Rank): boolean {
  return (
    recordings.length > 0 && !observation?.moved && !observation?.stack?.some(({ name }) => SHUTTING_DOWN.test(name))
  );
}

/** The store keeps the addresses of an earlier, larger attempt, so a rank above all that answer needs a sign in the dumps. */
function areMembers({ rollCall: { job }, hidden }: Situation, gone: readonly number[]): boolean {
  const isUnlisted = job.groups.some(({ inferred }) => inferred) && gone.includes(job.ranks.length - 1);
  return !isUnlisted || job.groups.some((group) => hidden.isShort(group));
}

function mayHaveTimedOut({ ranks, sighting }: Job): boolean {
  const timeoutsMs = ranks.flatMap(lastEntries).map(({ dump, index }) => valueAt(dump.columns.timeoutMs, index));
  // Half, since the wait may have begun before the newest entry.
  return timeoutsMs.some((timeoutMs) => !((sighting?.stillForMs ?? Infinity) < timeoutMs / 2));
}
