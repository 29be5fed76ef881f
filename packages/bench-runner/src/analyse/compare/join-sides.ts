import type { Warning } from "@diag/calls";
import { DiagError } from "@diag/calls";
import { at } from "@diag/stats";
import { listSome } from "@diag/terminal";
import {
  distinctNames,
  type Experiment,
  type Series,
  type Side,
  SOLE_BENCHMARK,
  seriesName,
} from "../../model/experiment.ts";

/** Two files' results as one experiment, matched by name. No sample of one is paired with a sample of the other. */
export function joinSides(baseline: Side, candidate: Side): Experiment {
  const sides = [baseline, candidate];
  const labels = distinctNames(sides.map(({ label }) => label));
  const subject = `${baseline.label} and ${candidate.label}`;
  const [before, after] = matchNames(baseline.experiment, candidate.experiment);
  const common = [...before.keys()].filter((name) => after.has(name));
  if (common.length === 0) {
    const [left, right] = [before, after].map((side) => listSome([...side.keys()]));
    throw new DiagError("nothing_in_common", `${subject}: no benchmark is in both (${left} against ${right})`);
  }
  const metrics = baseline.experiment.metrics.filter(({ name, unit, higherIsBetter }) =>
    candidate.experiment.metrics.some(
      (other) => other.name === name && other.unit === unit && other.higherIsBetter === higherIsBetter,
    ),
  );
  if (!metrics.some(({ compared }) => compared)) {
    const [left, right] = sides.map(({ experiment }) => listSome(experiment.metrics.map(({ name }) => name)));
    throw new DiagError("nothing_in_common", `${subject}: no metric is in both (${left} against ${right})`);
  }
  const benchmarks = [...new Set([...before.keys(), ...after.keys()])];
  const lonelyMetrics = sides
    .flatMap(({ experiment }) => experiment.metrics)
    .filter(({ name, compared }) => compared && !metrics.some((common) => common.name === name));
  const oneSided = [
    ...benchmarks.filter((name) => !(before.has(name) && after.has(name))),
    ...lonelyMetrics.map(({ name }) => name),
  ];
  return {
    benchmarks,
    leftOut: [...oneSided, ...sides.flatMap(({ experiment }) => experiment.leftOut ?? [])],
    candidates: labels.map((name) => ({ name })),
    metrics,
    series: [before, after].flatMap((side, index) =>
      [...side].map(([benchmark, series]) => ({ ...series, benchmark, candidate: at(labels, index) })),
    ),
    paired: false,
    criteria: {},
    lookAt: () => ({ errorShare: 1 }),
    machines: sides.flatMap(({ experiment }) => experiment.origin?.machine ?? []),
    origin: null,
    earlierWarnings: sides.flatMap(({ label, experiment }) => labelled(label, experiment.earlierWarnings ?? [])),
    warnings: [
      ...sides.flatMap(({ label, experiment }) => labelled(label, experiment.warnings)),
      ...oneSidedWarnings(oneSided),
    ],
  };
}

function matchNames(baseline: Experiment, candidate: Experiment): [Map<string, Series>, Map<string, Series>] {
  const both = [baseline, candidate];
  // A lone result on each side is compared whatever it is called, unless both name different benchmarks.
  const areLone = both.every(({ series }) => series.length === 1);
  const areNamedApart = both.every(({ benchmarks }) => benchmarks[0] !== SOLE_BENCHMARK);
  const haveOneCandidate = both.every(({ candidates }) => candidates.length === 1);
  const nameOf = (series: Series): string => {
    if (areLone && !areNamedApart) return loneName(both);
    return haveOneCandidate && series.benchmark !== SOLE_BENCHMARK ? series.benchmark : seriesName(series);
  };
  const byName = ({ series }: Experiment): Map<string, Series> => new Map(series.map((one) => [nameOf(one), one]));
  return [byName(baseline), byName(candidate)];
}

function loneName(sides: readonly Experiment[]): string {
  const names = sides.flatMap(({ series }) => series.map(({ benchmark, candidate }) => benchmark || candidate));
  return [...new Set(names)].join(" → ");
}

function labelled(label: string, warnings: readonly Warning[]): Warning[] {
  return warnings.map(({ code, message }) => ({ code, message: `${label}: ${message}` }));
}

function oneSidedWarnings(names: readonly string[]): Warning[] {
  if (names.length === 0) return [];
  return [{ code: "one_sided", message: `In only one of the files, and so not compared: ${listSome(names, 8)}.` }];
}
