// All waves as lanes and as a list, and the chosen one's instructions as a timeline and as a list.
import { LongTable } from "@diag/page/browser";
import { html } from "@diag/page/html";
import { type CodeData, keyOf, lineAddress, STATE_RADIX, type TimelineData } from "../src/model/page-data.ts";
import { lanesAt, paintLanes } from "./lanes-painter.ts";
import { find, grouped, heat, largest, numberColumn, selectIn, watch } from "./page-parts.ts";
import { paintSteps, stepAt } from "./steps-painter.ts";
import { decodeSteps, type Step, TRACKS } from "./wave-steps.ts";
import { ZoomCanvas } from "./zoom-canvas.ts";

type Wave = TimelineData["lanes"][number]["waves"][number] & { lane: number; label: string; life: number };

const STATES = ["", "idle", "exec", "wait", "stall"];
// What a close look shows on each side of an instruction, at the least.
const CLOSE_CYCLES = 100;

export function mountWaveView(section: HTMLElement, run: number, data: TimelineData, code: CodeData | undefined): void {
  const waves = data.lanes
    .flatMap(({ label, waves }, lane) =>
      waves.map((wave): Wave => ({ ...wave, lane, label, life: wave.end - wave.begin })),
    )
    .sort((a, b) => b.life - a.life);
  const all = {
    begin: waves.reduce((least, { begin }) => Math.min(least, begin), data.occupancy.begin),
    end: waves.reduce((most, { end }) => Math.max(most, end), data.occupancy.end),
  };
  const isStraggler = ({ life }: Wave): boolean => life >= (data.stragglerLife ?? Infinity);
  const indexOf = (wanted: string | undefined): number => (waves[Number(wanted)] ? Number(wanted) : 0);
  const choose = (wave: number, how: "jump" | "step"): void =>
    selectIn(run, "wave", { wave, at: undefined, zoom: undefined }, how);
  const waveAt = (cycle: number, y: number, slack: number): number => {
    const [from, to] = lanesAt(data.lanes.length, y);
    const within = (margin: number): number =>
      waves.findIndex(
        ({ lane, begin, end }) => lane >= from && lane < to && cycle >= begin - margin && cycle <= end + margin,
      );
    return within(0) >= 0 ? within(0) : within(slack);
  };
  let chosen = 0;

  const lanes = new ZoomCanvas(find(section, ".lanes"), {
    paint: (canvas, view, colors) => paintLanes(canvas, data, waves[chosen], view, colors),
    describe(...point) {
      const wave = waves[waveAt(...point)];
      return wave && `${wave.label}, ${grouped(wave.life)} cycles`;
    },
    pick: (...point) => waveAt(...point) >= 0 && choose(waveAt(...point), "jump"),
    onZoom: (span) => selectIn(run, "lanes", { span }, "step"),
  });
  const list = new LongTable(find(section, ".wave-list"), {
    label: "Waves, the longest-lived first",
    columns: [
      numberColumn("life", waves[0]?.life ?? 0),
      { title: "wave", width: "17em" },
      { title: "note", width: "15em" },
    ],
    row(index) {
      const wave = waves[index] as Wave;
      const notes = [isStraggler(wave) && "straggler", !wave.steps && "states only"];
      return { cells: [grouped(wave.life), wave.label, notes.filter(Boolean).join(", ")] };
    },
    onChoose: choose,
  });
  const showSteps = mountSteps(section, run, code, all.end);
  watch(run, ["wave", "span"], (wanted, span) => {
    chosen = indexOf(wanted);
    const wave = waves[chosen] as Wave;
    lanes.show(all, span, wave.begin + wave.life / 2);
    list.show(waves.length, chosen);
    const pace = data.medianLife > 0 ? `, ${(wave.life / data.medianLife).toFixed(2)} times the median` : "";
    find(section, ".wave-title").textContent =
      `${isStraggler(wave) ? "Straggler" : "Wave"} on ${wave.label}: ${grouped(wave.life)} cycles from cycle ${grouped(wave.begin)}${pace} (${stateShares(wave)})`;
  });
  watch(run, ["wave", "at", "zoom"], (wanted, at, zoom) => showSteps(waves[indexOf(wanted)] as Wave, at, zoom));
}

function stateShares({ states, life }: Wave): string {
  const cyclesIn = (state: number): number =>
    states.reduce((sum, entry) => sum + (entry % STATE_RADIX === state ? Math.floor(entry / STATE_RADIX) : 0), 0);
  return STATES.flatMap((name, state) =>
    name ? `${name} ${Math.round((100 * cyclesIn(state)) / (life || 1))}%` : [],
  ).join(", ");
}

/** Returns the function that shows a wave, with the chosen instruction and the zoom from the address. */
function mountSteps(section: HTMLElement, run: number, code: CodeData | undefined, end: number) {
  const rowByLine = new Map(code?.rows.map((row) => [row.line, row]));
  let [shown, steps, chosen, longest]: [Wave | undefined, Step[], number, number] = [undefined, [], -1, 0];
  const describe = ({ isa, begin, cycles, stall }: Step): string =>
    `${isa}, ${grouped(cycles)} cycles from ${grouped(begin)}${stall > 0 ? `, ${grouped(stall)} of them before it issued` : ""}`;
  find(section, ".track-names").innerHTML = html`${TRACKS.map(({ name }) => html`<div>${name}</div>`)}`.markup;

  const timeline = new ZoomCanvas(find(section, ".steps"), {
    paint: (canvas, view, colors) => paintSteps(canvas, steps, steps[chosen], view, colors),
    describe(...point) {
      const step = steps[stepAt(steps, ...point)];
      return step && describe(step);
    },
    pick(...point) {
      const at = stepAt(steps, ...point);
      if (at >= 0) selectIn(run, "wave", { at }, "jump");
    },
    onZoom: (zoom) => selectIn(run, "wave", { zoom }, "step"),
  });
  const list = new LongTable(find(section, ".step-list"), {
    label: "The wave's instructions, in order",
    columns: [
      { title: "cycles", width: "7em", isNumber: true },
      { title: "instruction", width: "31em" },
      numberColumn("line", largest([...rowByLine.keys()])),
      numberColumn("start", end),
    ],
    row(index) {
      const { cycles, isa, line, begin } = steps[index] as Step;
      return { cells: [heat(cycles, longest), isa, line >= 0 && line, grouped(begin)] };
    },
    onChoose: (at, how) => selectIn(run, "wave", { at, zoom: timeline.zoomWith(steps[at]?.begin ?? 0) }, how),
  });

  return (wave: Wave, at: string | undefined, zoom: string | undefined): void => {
    if (wave !== shown) [shown, steps] = [wave, decodeSteps(wave.begin, wave.steps ?? [], rowByLine)];
    longest = largest(steps.map(({ cycles }) => cycles));
    chosen = steps[Number(at)] ? Number(at) : steps.findIndex(({ cycles }) => cycles === longest);
    const step = steps[chosen];
    timeline.show(wave, zoom, step && step.begin + step.cycles / 2);
    list.show(steps.length, chosen);
    const detail = find(section, ".of-step");
    if (!step) {
      detail.textContent = "The page does not hold this wave's instructions.";
      return;
    }
    const margin = Math.max(step.cycles, CLOSE_CYCLES);
    const closeUp = `#${keyOf("zoom", run)}=${step.begin - margin}_${step.begin + step.cycles + margin}&in=${keyOf("wave", run)}`;
    const total = wave.instructions ?? steps.length;
    detail.innerHTML =
      html`<p><b>Instruction ${grouped(chosen + 1)} of ${grouped(total)}${step.cycles === longest && ", the longest"}:</b> ${describe(step)}.</p>
<p class="links"><a href="${closeUp}">Zoom to it</a> ${rowByLine.has(step.line) && html`<a href="${lineAddress(step.line, run)}">Show line ${step.line} in the code</a>`}
${steps.length < total && html`<span class="doubt">The page holds only the first ${grouped(steps.length)}.</span>`}</p>`.markup;
  };
}
