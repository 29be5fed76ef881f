// The phrases that sentences about a job are built from. They hold users' text as it is; views escape it.
import { formatRanges, listSome } from "@diag/terminal";
import type { Shape } from "./operation.ts";

const MAX_RANGES = 6;

/** "rank 3", or "ranks 0-2, 5 (on a, b)" where hosts are known. */
export function nameRanks(ranks: readonly number[], hostOf?: (rank: number) => string | undefined): string {
  const hosts = [...new Set(ranks.flatMap((rank) => hostOf?.(rank) ?? []))];
  const where = hosts.length > 0 ? ` (on ${listSome(hosts)})` : "";
  return `${ranks.length === 1 ? "rank" : "ranks"} ${formatRanges(ranks, MAX_RANGES)}${where}`;
}

/** The form of a verb that agrees with `ranks`. */
export function agree(ranks: readonly number[], singular: string, plural: string): string {
  return ranks.length === 1 ? singular : plural;
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function nameGroup({ name, desc }: { name: string; desc: string }): string {
  if (desc === "default_pg") return "the default group";
  return desc === "" || desc === "undefined" ? `group ${name}` : `group ${name} (${desc})`;
}

/** "all_reduce #6 in group 2 (tp)". */
export function nameOperation(
  name: string,
  seq: number | null | undefined,
  group: { name: string; desc: string } | null | undefined,
): string {
  return `${name}${typeof seq === "number" ? ` #${seq}` : ""}${group ? ` in ${nameGroup(group)}` : ""}`;
}

/** "Float [2, 8]", or "no tensors". */
export function nameTensors(shapes: readonly Shape[], dtypes: readonly string[]): string {
  if (shapes.length === 0) return "no tensors";
  return `${[...new Set(dtypes)].join("/")} ${listSome(shapes.map((shape) => `[${shape.join(", ")}]`))}`.trim();
}

export function nameDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms`;
  if (milliseconds < 120_000) return `${(milliseconds / 1000).toFixed(1)} s`;
  return milliseconds < 7_200_000
    ? `${Math.round(milliseconds / 60_000)} min`
    : `${Math.round(milliseconds / 3_600_000)} h`;
}
