// Pairs the tokens of two runs that batch their requests differently. A server prefills two requests at once and
// then decodes, while a trainer takes each whole:
//
//   baseline  step 0: a1 a2 b1     step 1: a3 b2          sequences: a1 a2 a3, b1 b2
//   target    step 0: b1 b2 b3     step 1: a1 a2 a3       sequences: b1 b2 b3, a1 a2 a3
//
// Each run's tokens are first gathered into sequences, by request id. Sequences are then paired by their token ids:
// a with a, since they are equal, and b with b, since one begins the other. So the target's a3, third in step 1, is
// compared with the first token of the baseline's step 1, and b3 is counted as dropped.
import { DiagError } from "@diag/calls";
import { mapPair, type Pair } from "../../model/pair.ts";
import type { TokenStreams } from "./token-streams.ts";

/** Where one token lies in a run. */
export interface Locator {
  readonly step: number;
  readonly index: number;
}

export interface TokenPlan {
  /** The same tokens in both runs, in the order of the target's sequences. */
  readonly tokens: readonly Pair<Locator>[];
  readonly layouts: Pair<"t" | "bs">;
  /** How many tokens each step has. */
  readonly stepSizes: Pair<ReadonlyMap<number, number>>;
}

interface Sequence {
  readonly requestId: string | undefined;
  readonly ids: number[];
  readonly places: Locator[];
}

/** Pairs each target sequence with a baseline one of equal ids, else with the longest that shares a whole prefix. */
export function matchSequences(streams: Pair<TokenStreams>): TokenPlan {
  const runs = mapPair(streams, collectSequences);
  const unclaimed = new Set(runs.baseline.sequences);
  const ordered = runs.target.sequences.toSorted(({ requestId: a = "" }, { requestId: b = "" }) =>
    a < b ? -1 : a > b ? 1 : 0,
  );
  const claim = (sequence: Sequence, allowPrefix: boolean): Sequence | undefined => {
    let best: { twin: Sequence; overlap: number } | undefined;
    for (const twin of unclaimed) {
      if (!allowPrefix && twin.ids.length !== sequence.ids.length) continue;
      const overlap = Math.min(twin.ids.length, sequence.ids.length);
      const isPrefix = (overlap < twin.ids.length ? sequence : twin).ids.every(
        (_, at) => twin.ids[at] === sequence.ids[at],
      );
      if (isPrefix && overlap > (best?.overlap ?? 0)) best = { twin, overlap };
    }
    if (best) unclaimed.delete(best.twin);
    return best?.twin;
  };
  const tokens = ordered.flatMap((sequence) => {
    const twin = claim(sequence, false) ?? claim(sequence, true);
    return sequence.places.flatMap((target, at) => {
      const baseline = twin?.places[at];
      return baseline ? [{ baseline, target }] : [];
    });
  });
  return {
    tokens,
    layouts: mapPair(streams, (stream) => stream.layout()),
    stepSizes: mapPair(runs, (run) => run.stepSizes),
  };
}

function collectSequences(
  streams: TokenStreams,
  side: string,
): { sequences: Sequence[]; stepSizes: Map<number, number> } {
  const sequences = new Map<string, Sequence>();
  const stepSizes = new Map<number, number>();
  for (const step of streams.steps()) {
    const { ids, positions, counts, requestIds } = streams.tokens(step);
    let index = 0;
    for (const [slot, count] of counts.entries()) {
      const requestId = requestIds?.[slot];
      const identity = requestId ?? `${slot} of step ${step}`;
      const sequence = sequences.get(identity) ?? { requestId, ids: [], places: [] };
      sequences.set(identity, sequence);
      for (const end = index + count; index < end; index++) {
        // A batch may share one row of positions.
        const position = positions?.[index % positions.length] ?? sequence.ids.length;
        if (position !== sequence.ids.length) {
          const found = `has position ${position} where ${sequence.ids.length} is due`;
          throw new DiagError(
            "token_layout",
            `${side} sequence ${identity} ${found}; dump rids and every step, with the prefix cache off`,
          );
        }
        sequence.ids.push(ids[index] ?? NaN);
        sequence.places.push({ step, index });
      }
    }
    stepSizes.set(step, index);
  }
  return { sequences: [...sequences.values()], stepSizes };
}
