// A simulated job: its mesh, the program that each rank runs, and what goes wrong. The simulator models how jobs
// execute and how the recorder writes, and imports nothing from the analysis.
import * as fc from "fast-check";

const FAULTS = ["stall", "stall", "freeze", "op", "size", "dtype", "gpu", "swap", "skip"] as const;
const seed = fc.nat(1_000_000);

export const scenarios = fc.noBias(
  fc
    .record({
      backend: fc.constantFrom("nccl", "gloo"),
      tp: fc.integer({ min: 1, max: 4 }),
      dp: fc.integer({ min: 1, max: 4 }),
      pp: fc.constantFrom(1, 1, 2, 3),
      steps: fc.integer({ min: 2, max: 6 }),
      layers: fc.integer({ min: 1, max: 2 }),
      /** How many operations an NCCL host enqueues beyond the one that its GPU is at. */
      runAhead: fc.integer({ min: 0, max: 8 }),
      ring: fc.oneof(fc.constant(2000), fc.integer({ min: 24, max: 48 })),
      onlyActive: fc.boolean(),
      batchesTransfers: fc.boolean(),
      hooked: fc.boolean(),
      timedOut: fc.boolean(),
      encoding: fc.constantFrom("pickle", "json"),
      faults: fc.oneof(
        { arbitrary: fc.constant([]), weight: 1 },
        {
          arbitrary: fc.array(fc.record({ kind: fc.constantFrom(...FAULTS), rank: seed, at: seed }), {
            minLength: 1,
            maxLength: 2,
          }),
          weight: 12,
        },
      ),
      damage: fc.oneof(
        { arbitrary: fc.constant([]), weight: 2 },
        {
          arbitrary: fc.array(fc.record({ rank: seed, keep: fc.option(fc.nat(99), { freq: 2 }) }), {
            minLength: 1,
            maxLength: 2,
          }),
          weight: 1,
        },
      ),
    })
    .filter(({ tp, dp, pp }) => tp * dp * pp > 1),
);

export type Scenario = typeof scenarios extends fc.Arbitrary<infer Value> ? Value : never;

export interface SimGroup {
  name: string;
  desc: string;
  members: number[];
}

export interface Step {
  group: SimGroup;
  verb: string;
  size: number;
  dtype: string;
  /** The other end of a send or receive. */
  peer?: number;
  /** The host never gets past this point. */
  stalls?: "stall" | "freeze";
  /** The GPU does its part for the peers, and then never finishes. */
  gpuFails?: boolean;
}

export interface Plan {
  groups: SimGroup[];
  programs: Step[][];
  /** The ranks that were given a fault. */
  faulted: Set<number>;
}

/** `label` gives the global rank of each place in the mesh. */
export function planJob(scenario: Scenario, label = (place: number) => place): Plan {
  const { tp, dp, pp, backend } = scenario;
  const places = Array.from({ length: tp * dp * pp }, (_, place) => ({
    rank: label(place),
    tp: place % tp,
    dp: Math.floor(place / tp) % dp,
    pp: Math.floor(place / (tp * dp)),
  }));
  const sorted = (members: typeof places) => members.map(({ rank }) => rank).sort((a, b) => a - b);
  const groups: SimGroup[] = [{ name: "0", desc: "default_pg", members: sorted(places) }];
  for (const axis of ["tp", "dp", "pp"] as const) {
    const others = (["tp", "dp", "pp"] as const).filter((other) => other !== axis);
    if (scenario[axis] === 1 || (axis === "pp" && backend === "gloo")) continue;
    for (const first of places.filter((place) => place[axis] === 0)) {
      const members = sorted(places.filter((place) => others.every((other) => place[other] === first[other])));
      groups.push({ name: String(groups.length), desc: axis, members });
    }
  }

  const programs: Step[][] = [];
  let warmUp = 0;
  for (const [index, place] of places.entries()) {
    const own = (desc: string) => groups.find((group) => group.desc === desc && group.members.includes(place.rank));
    const collective = (desc: string, verb: string, size: number) =>
      own(desc) ? [{ group: own(desc), verb, size, dtype: "Float" }] : [];
    const transfer = (verb: string, stages: number) => {
      const peer = places[index + stages * tp * dp]?.rank;
      return peer === undefined ? [] : [{ group: own("pp") ?? groups[0], verb, size: 32, dtype: "Float", peer }];
    };
    const step = (): Step[] => [
      ...transfer("recv", -1),
      ...Array.from({ length: scenario.layers }, () => collective("tp", "all_gather", 16)).flat(),
      ...transfer("send", 1),
      ...transfer("recv", 1),
      ...transfer("send", -1),
      ...collective("dp", "all_reduce", 128),
      ...collective("tp", "all_reduce", 4),
      ...collective("default_pg", "all_reduce", 1),
    ];
    // Gloo's transfers leave no trace before the group's first collective, and no analysis could allow for them.
    warmUp = backend === "gloo" && pp > 1 ? 1 : 0;
    programs[place.rank] = Array.from({ length: scenario.steps + warmUp }, step).flat();
  }

  const faulted = new Set<number>();
  for (const [number, fault] of scenario.faults.entries()) {
    const { rank } = places[fault.rank % places.length];
    if (faulted.has(rank)) continue;
    faulted.add(rank);
    const program = programs[rank];
    const kind = fault.kind === "gpu" && backend === "gloo" ? "stall" : fault.kind;
    const first = (warmUp * program.length) / (scenario.steps + warmUp);
    const fits = (step: Step) => step.peer === undefined || ["stall", "freeze", "gpu"].includes(kind);
    const positions = [...program.keys()].filter((position) => position >= first && fits(program[position]));
    const position = positions[fault.at % positions.length];
    const step = program[position];
    if (kind === "stall" || kind === "freeze") step.stalls = kind;
    if (kind === "op") step.verb = ["barrier", "reduce_scatter"][number];
    if (kind === "size") step.size += 1000 * (number + 1);
    if (kind === "dtype") step.dtype = ["Int", "UInt32"][number];
    if (kind === "gpu") step.gpuFails = true;
    if (kind === "skip") program.splice(position, 1);
    if (kind === "swap" && program[position + 1]?.peer === undefined)
      program.splice(position, 2, ...program.slice(position, position + 2).reverse());
  }
  return { groups, programs, faulted };
}
