import { groupBy } from "@diag/stats";
import { diffArrays } from "diff";
import type { AlignedInstruction } from "../../model/diff.ts";
import type { ListedInstruction } from "../../model/pictures.ts";
import { editsByBits } from "./common-subsequence.ts";

// The search takes time in the square of the edits. Past this many, one whose time does not depend on them takes over.
const MAX_EDITS = 3000;

export interface Pairing {
  status: AlignedInstruction["status"];
  baseline: ListedInstruction | undefined;
  candidate: ListedInstruction | undefined;
}

/** Pairs the instructions of two listings by their text, apart from register numbers and addresses. */
export function alignListings(
  baseline: readonly ListedInstruction[],
  candidate: readonly ListedInstruction[],
): Pairing[] {
  const [oldKeys, newKeys] = [keysOf(baseline), keysOf(candidate)];
  const edits = diffArrays(oldKeys, newKeys, { maxEditLength: MAX_EDITS }) ?? editsByBits(oldKeys, newKeys);
  const pairings: (Pairing & { key: string | undefined })[] = [];
  let [oldAt, newAt] = [0, 0];
  for (const { count, added, removed } of edits) {
    for (let step = 0; step < count; step++) {
      pairings.push({
        key: added ? newKeys[newAt] : oldKeys[oldAt],
        status: added ? "added" : removed ? "removed" : "same",
        baseline: added ? undefined : baseline[oldAt++],
        candidate: removed ? undefined : candidate[newAt++],
      });
    }
  }
  const withStatus = (wanted: Pairing["status"]) => pairings.filter(({ status }) => status === wanted);
  const removedByKey = groupBy(withStatus("removed").reverse(), ({ key }) => key);
  for (const addition of withStatus("added")) {
    const removal = removedByKey.get(addition.key)?.pop();
    if (!removal) continue;
    addition.status = "moved";
    addition.baseline = removal.baseline;
    removal.baseline = undefined;
  }
  return pairings.filter((pairing) => pairing.baseline ?? pairing.candidate);
}

function keysOf(listing: readonly ListedInstruction[]): string[] {
  let sinceGetPc = Infinity;
  return listing.map(({ isa }) => {
    sinceGetPc = /^s_get_?pc/.test(isa) ? 0 : sinceGetPc + 1;
    // The additions after s_getpc hold the distance to a symbol.
    const holdsAddress = /^s_c?branch|^s_call/.test(isa) || (sinceGetPc <= 4 && isa.startsWith("s_add"));
    return withoutRegisters(holdsAddress ? isa.replace(/\s\S+$/, "") : isa);
  });
}

/** Keeps the kind and width of each register. Using vcc, and the shorter encoding that it allows, is renaming too. */
function withoutRegisters(isa: string): string {
  return isa
    .trim()
    .replace(/\s+/g, " ")
    .replace(/_e(32|64)\b/, "")
    .replace(/\b([vsa]|ttmp)\[(\d+):(\d+)\]/g, (_, kind, first, last) => `${kind}*${last - first + 1}`)
    .replace(/\b([vsa]|ttmp)\d+\b/g, "$1")
    .replace(/\bvcc_(lo|hi)\b/g, "s")
    .replace(/\bvcc\b/g, "s*2");
}
