import { at, groupBy, minBy } from "@diag/stats";
import { isScratchAccess, mnemonicOf } from "../model/isa.ts";
import { percent, whole } from "../model/number-text.ts";
import { CAUSE_BY_CATEGORY, CAUSE_NAMES, type InstructionReport, type RunReport } from "../model/report.ts";
import { pickFrame, shortFrame } from "../model/source-chain.ts";
import { numberColumn, type TextTable } from "./hotspot-tables.ts";

type Place = readonly InstructionReport[];

const blameOf = ({ matrixIdle, blamed, samples }: InstructionReport): number => (matrixIdle ?? blamed) + samples;
const totalOf = (place: Place): number => place.reduce((sum, instruction) => sum + blameOf(instruction), 0);

/** The places to fix. The first is where the verdict's cause costs the most, and the others follow by cost. */
export function blameTable(run: RunReport, top: number): TextTable {
  const places = placesOf(run);
  const isOfCause = causeTest(run);
  const lead = minBy(
    places.filter((place) => place.some(isOfCause)),
    (place) => -totalOf(place.filter(isOfCause)),
  );
  const shown = [
    ...(lead ? [{ place: lead, instruction: at(lead.filter(isOfCause), 0) }] : []),
    ...places.flatMap((place) => (place === lead ? [] : { place, instruction: at(place, 0) })),
  ].slice(0, run.rankedBy === "exposed" ? top : 0);
  const total = totalOf(run.instructions);
  const hasGroups = shown.some(({ place }) => place.length > 1);
  const order = lead && lead !== places[0] ? `, ${causeName(run)} first` : "";
  return {
    title: `Where to look${run.verdict.matrixIdle ? " while the matrix pipe idles" : ""}${order}, with each wait charged to what it waits for`,
    columns: [
      numberColumn("cycles"),
      numberColumn("share"),
      { title: "source" },
      numberColumn("line"),
      { title: hasGroups ? "its costliest instruction" : "instruction", maxWidth: 48 },
      { title: "which alone has" },
    ],
    rows: shown.map(({ place, instruction }) => [
      whole(totalOf(place)),
      percent(totalOf(place), total),
      shortFrame(pickFrame(instruction.source, run.frame)),
      String(instruction.line),
      instruction.isa,
      blameOf(instruction) < totalOf(place) / 2
        ? `${percent(blameOf(instruction), total)}, as 1 of ${whole(place.length)}`
        : "",
    ]),
    lines: shown.map(({ instruction }) => instruction.line),
  };
}

/** Source lines, the costliest first. A line that says nothing is split by instruction, or by opcode where each is cheap. */
function placesOf({ instructions, warnings, frame }: RunReport): Place[] {
  const worst = instructions.filter(({ category }) => category !== "end").sort((a, b) => blameOf(b) - blameOf(a));
  const lines = groupBy(worst, ({ source }) => pickFrame(source, frame));
  const isCoarse = lines.size === 1 || warnings.some(({ code }) => code === "coarse_lines");
  const catchAll = isCoarse && minBy(lines.values(), ({ length }) => -length);
  const likeness = ({ category, isa, loop, line }: InstructionReport): string | number =>
    ["issue", "lds", "matrix"].includes(CAUSE_BY_CATEGORY[category]) ? `${mnemonicOf(isa)} ${loop}` : line;
  return [...lines]
    .flatMap(([source, place]) =>
      source === "" || place === catchAll ? [...groupBy(place, likeness).values()] : [place],
    )
    .sort((a, b) => totalOf(b) - totalOf(a));
}

function causeTest({ verdict: { bound, finding, ceiling } }: RunReport): (instruction: InstructionReport) => boolean {
  // A full matrix pipe is no fault. What is left to gain lies elsewhere.
  if (bound === "matrix" && ceiling?.isNearLimit) return () => false;
  return ({ category, isa }) => (finding === "spills" ? isScratchAccess(isa) : CAUSE_BY_CATEGORY[category] === bound);
}

function causeName({ verdict: { bound, finding } }: RunReport): string {
  if (finding === "spills") return finding;
  return bound === "memory" || bound === "mixed" || bound === "undecided" ? bound : CAUSE_NAMES[bound];
}
