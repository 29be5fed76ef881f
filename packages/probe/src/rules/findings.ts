import type { Warning } from "@diag/calls";
import { distinctAscending, groupBy } from "@diag/stats";
import { type Episode, MAX_LISTED_RELAPSES, MAX_LISTED_STEPS } from "../model/episode.ts";
import { PHASES } from "../model/record.ts";
import type { Finding } from "../model/results.ts";
import type { PhaseEpisode, PhaseJudge } from "./judge-phase.ts";
import { RULES } from "./table.ts";

// A sign may have passed again this many saves before the fault shows.
const SAVES_BEFORE = 3;
// A slight one that began longer ago than this has become the usual state.
const SLIGHT_SIGN_SAVES = 100;

/** Each kind of fault of each key once, with its first step; the earliest first. */
export function findingsOf(episodes: readonly PhaseEpisode[], isPatient = false): Finding[] {
  const ordered = episodes.toSorted(
    (a, b) => a.stretch.firstStep - b.stretch.firstStep || Math.sign((b.strength ?? 0) - (a.strength ?? 0)) || 0,
  );
  const faults = ordered.filter(({ standing }) => standing === "fault" || (standing === "pending" && !isPatient));
  const signs = ordered.filter(({ standing, key }) => standing !== "normal" && key !== null);
  const order = RULES.map(({ kind }) => kind);
  return [...groupBy(faults, ({ phase, kind, key }) => JSON.stringify([phase, kind, key])).values()]
    .map((own) => findingOf(own, signs))
    .sort(
      (a, b) =>
        a.firstStep - b.firstStep ||
        PHASES.indexOf(a.phase) - PHASES.indexOf(b.phase) ||
        order.indexOf(a.kind) - order.indexOf(b.kind),
    );
}

function findingOf(own: [PhaseEpisode, ...PhaseEpisode[]], signs: readonly PhaseEpisode[]): Finding {
  const [first] = own;
  const { kind, phase, key, layer = null, stretch, message } = first;
  const latest = (pick: (episode: Episode) => number): number =>
    own.reduce((most, one) => Math.max(most, pick(one)), 0);
  const recoveredAt = latest((one) => one.stretch.recoveredAt ?? Infinity);
  const savesAgo = (saves: number): number => stretch.firstStep - saves * (stretch.firstStep - stretch.previousStep);
  const isNear = ({ standing, stretch: { firstStep, recoveredAt: endStep = Infinity } }: PhaseEpisode): boolean =>
    endStep > savesAgo(SAVES_BEFORE) && (standing !== "sign" || firstStep >= savesAgo(SLIGHT_SIGN_SAVES));
  // A slight sign that came no earlier than the fault can only add a layer to it.
  const adds = (one: PhaseEpisode): boolean =>
    one.standing !== "sign" || one.stretch.firstStep < stretch.firstStep || layer === null;
  const isSign = (one: PhaseEpisode): boolean =>
    one === first || ((one.phase === phase || one.phase === "train") && isNear(one) && adds(one));
  const sign = signs.find((one) => one.stretch.firstStep <= stretch.firstStep && isSign(one)) ?? first;
  const relapses = relapsesOf(own).slice(0, MAX_LISTED_RELAPSES);
  return {
    ...{ kind, phase, key, layer, message },
    firstStep: stretch.firstStep,
    lastStep: latest((one) => one.stretch.lastStep),
    ranks: [...stretch.ranks],
    steps: distinctAscending(own.flatMap((one) => one.stretch.steps)).slice(0, MAX_LISTED_STEPS),
    recovered: recoveredAt < Infinity,
    recoveredAt: recoveredAt < Infinity ? recoveredAt : null,
    ...(relapses.length > 0 && { relapses }),
    earliestSign: {
      step: sign.stretch.firstStep,
      key: sign.key,
      layer: sign.layer ?? null,
      rank: sign.stretch.ranks[0] ?? null,
      message: sign.message,
    },
  };
}

/** The episodes, given by their first steps, that begin after all earlier ones have ended. Layers and ranks may overlap. */
function relapsesOf([first, ...later]: [Episode, ...Episode[]]): NonNullable<Finding["relapses"]> {
  const relapses: Finding["relapses"] = [];
  let goodSince = first.stretch.recoveredAt ?? Infinity;
  for (const { layer = null, stretch } of later) {
    const { firstStep, ranks, recoveredAt = Infinity } = stretch;
    if (firstStep > goodSince) relapses.push({ goodSince, firstStep, ranks: [...ranks], layer });
    goodSince = Math.max(goodSince, recoveredAt);
  }
  return relapses;
}

/** What is odd without being a fault, once for each key. */
export function odditiesOf(judges: readonly PhaseJudge[], episodes: readonly PhaseEpisode[]): Warning[] {
  const excused = episodes
    .filter(({ standing }) => standing === "normal")
    .map(({ kind, key, message, phase, stretch }) => ({
      code: `usual_${kind}`,
      key,
      message,
      phase,
      step: stretch.firstStep,
    }));
  const all = [...judges.flatMap(({ oddities }) => [...oddities.values()]), ...excused];
  return [...groupBy(all, ({ code, key }) => `${code} ${key}`).values()].map(([{ code, message, phase, step }]) => ({
    code,
    message: `${message}, first at ${phase} step ${step}.`,
  }));
}
