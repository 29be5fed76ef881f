import type { Warning } from "@diag/calls";
import { groupBy } from "@diag/stats";
import { count } from "@diag/terminal";
import { type Role, roleOf } from "../analyse/series/roles.ts";
import type { Gap } from "../analyse/steps/gaps.ts";
import { stepName } from "../model/step-name.ts";
import type { PhaseEpisode, PhaseJudge } from "./judge-phase.ts";

// Without these the rest of the run is unchecked. Anything else may belong to one stage of training.
const VITAL: readonly Role[] = ["loss", "gradient", "weight"];

/** What a rule saw and could not decide. Beside a finding it would add nothing. */
export function doubtsOf(episodes: readonly PhaseEpisode[]): Gap[] {
  const doubts = episodes.filter(({ standing }) => standing === "doubt");
  const byKey = groupBy(doubts, ({ key }) => key);
  const details = [...byKey.values()].map(
    ([{ phase, stretch, message }]) =>
      `From step ${stepName({ phase, firstStep: stretch.firstStep })}, ${message}. The run does not show whether that is sound: look at its chart, and if it is, use --ignore KEY.`,
  );
  const [first] = doubts;
  return first
    ? [{ code: "in_doubt", count: byKey.size, message: `whether it is sound that ${first.message}`, details }]
    : [];
}

/** The keys that stopped while others went on, but for the layers whose stop a finding explains. */
export function stopsOf(
  judges: readonly PhaseJudge[],
  episodes: readonly PhaseEpisode[],
): { gaps: Gap[]; warnings: Warning[] } {
  const explained = new Set(
    episodes
      .filter(({ kind, standing }) => ["frozen", "vanishing"].includes(kind) && ["fault", "pending"].includes(standing))
      .flatMap(({ layer }) => layer ?? []),
  );
  const stops = judges.flatMap(({ phase, roster, lastStep: end }) => {
    const stopped = roster.stopped().filter(({ column: { layer } }) => layer === undefined || !explained.has(layer));
    return [...groupBy(stopped, ({ column }) => column.key).values()].map(([{ column, lastStep }, ...others]) => {
      const more = others.length > 0 ? `, like ${count(others.length, "other number")} of its key,` : "";
      const step = stepName({ phase, firstStep: lastStep });
      return {
        isVital: VITAL.includes(roleOf(column, phase !== "train")),
        unchecked: `"${column.name}" after step ${step}`,
        message: `"${column.name}"${more} is not saved after step ${step}, though the run goes on to ${end}. If that is meant, use --ignore KEY.`,
      };
    });
  });
  const vital = stops.filter(({ isVital }) => isVital);
  const [first, code] = [vital[0], "stopped_key"];
  const more = vital.length > 1 ? ` (and ${count(vital.length - 1, "more key")})` : "";
  const details = vital.map(({ message }) => message);
  return {
    gaps: first ? [{ code, count: vital.length, message: first.unchecked + more, details }] : [],
    warnings: stops.filter(({ isVital }) => !isVital).map(({ message }) => ({ code, message })),
  };
}
