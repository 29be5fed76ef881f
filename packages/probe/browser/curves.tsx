import type { Pick } from "@diag/page/browser";
import { type Plot, seriesVariable } from "@diag/page/plot";
import { at } from "@diag/stats";
import type { JSX } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { type Curve, dataName } from "../src/model/viewer-data.ts";
import type { Card } from "./cards.ts";
import { nonFiniteOnsets, seriesOf, shapeFor } from "./curve-series.ts";
import { zoomPart } from "./curve-zoom.ts";
import { findingsOn } from "./findings.ts";
import { loadData, useLoaded } from "./load.ts";
import { PlotFigure, useIsNear } from "./plot-figure.tsx";
import { goToStep } from "./position.ts";
import { outlineOf, type Scene } from "./scene.ts";
import type { Side } from "./side.ts";
import { changeView, NO_MARK } from "./view-state.ts";

const STEP_AXIS = { title: "step", whole: true };

interface CurveProps {
  readonly scene: Scene;
  readonly card: Card;
}

/** A number over the steps, in each run that is shown. A click goes to that step and marks its rank. */
export function NumberCurve({ scene, card }: CurveProps): JSX.Element {
  const { page, view, sides, outlines } = scene;
  const { phase } = at(sides, 0);
  const frame = useRef<HTMLDivElement>(null);
  const isNear = useIsNear(frame);
  const sources = sidesByRun(scene).flatMap((side) => {
    const part = outlineOf(scene, side)?.curves.find(({ name }) => name === card.name)?.part;
    return part === undefined ? [] : { side, file: dataName.curves(side.run, phase, part) };
  });
  const request =
    isNear && sources.length > 0 ? sources.map(({ file, side }) => file + prefixOf(scene, side)).join() : undefined;
  const { data, error } = useLoaded(page, request, async () => {
    const parts = await Promise.all(sources.map(({ side, file }) => loadData<Curve[]>(page, side.run, file)));
    return sources.flatMap(({ side }, nth) =>
      at(parts, nth).flatMap((curve) => (curve.name === card.name ? { side, curve } : [])),
    );
  });

  const plot = useMemo(() => {
    if (!data || !isNear) return undefined;
    const series = data.flatMap(({ side, curve }) =>
      seriesOf(curve).map((one) => ({
        ...one,
        name: prefixOf(scene, side) + one.name,
        color: data.length > 1 ? seriesVariable(side.run) : undefined,
      })),
    );
    const isPositive = series.every(({ points }) => points.every(([, y]) => y === null || y > 0));
    const found = marksOf(scene, card);
    const onsets = data
      .flatMap(({ curve }) => nonFiniteOnsets(curve))
      .filter((step) => !found.some(({ x, tone }) => tone === "bad" && x === step));
    const marks = [
      ...onsets.map((x, nth) => ({ x, label: nth === 0 ? "NaN or Inf" : "", tone: "doubt" as const })),
      ...found,
    ];
    return { description: card.name, x: STEP_AXIS, y: { log: view.scale === "log" && isPositive }, series, marks };
  }, [data, isNear, sides, outlines, view.scale]);
  const jump = ({ series, index, x }: Pick): void => {
    const rank = plot?.series[series]?.ranks[index];
    changeView({ phase, step: x, ...NO_MARK, key: card.key, number: card.name, rank }, "jump");
  };
  const points = data?.flatMap(({ curve }) => curve.points) ?? [];
  const isNeverFinite = points.length > 0 && points.every(([, mean]) => mean === null);
  return (
    <div ref={frame}>
      {error && <p class="doubt">The curve could not be loaded: {error}</p>}
      {isNeverFinite ? (
        <p class="plot no-curve">There is no curve, since every value that was saved is NaN or Inf.</p>
      ) : (
        <PlotFigure plot={plot} view={view} part={zoomPart(phase, card.name)} onPick={jump} />
      )}
    </div>
  );
}

/** The shares of a key's commonest categories over the steps. */
export function ShareCurves({ scene, card }: CurveProps): JSX.Element | null {
  const plot = useMemo((): Plot => {
    const series = sidesByRun(scene).flatMap((side) =>
      (outlineOf(scene, side)?.shares.find(({ key }) => key === card.key)?.categories ?? []).map(
        ({ name, points }) => ({
          name: prefixOf(scene, side) + name,
          shape: shapeFor(points),
          points: points.map(([step, share]) => [step, 100 * share] as const),
        }),
      ),
    );
    return {
      description: `Shares of ${card.key}`,
      x: STEP_AXIS,
      y: { unit: "%" },
      series,
      marks: marksOf(scene, card),
    };
  }, [scene.sides, scene.outlines]);
  const { phase } = at(scene.sides, 0);
  return plot.series.length > 0 ? (
    <PlotFigure
      plot={plot}
      view={scene.view}
      part={zoomPart(phase, card.name)}
      onPick={({ x }) => goToStep(phase, x, "jump")}
    />
  ) : null;
}

function sidesByRun({ sides }: Scene): Side[] {
  return sides.filter(({ run }, nth) => run === nth);
}

function prefixOf(scene: Scene, side: Side): string {
  return sidesByRun(scene).length > 1 ? `${side.name}, ` : "";
}

/** The steps that are shown, and where findings begin. */
function marksOf(scene: Scene, card: Card): NonNullable<Plot["marks"]> {
  const findings = sidesByRun(scene).flatMap((side) =>
    findingsOn(scene, side, card).map(({ firstStep: x, kind }) => ({ x, label: prefixOf(scene, side) + kind })),
  );
  return [
    ...scene.sides.map(({ step }) => ({ x: step, label: "", tone: "faint" as const })),
    // The key names a finding once, however often it came back.
    ...findings.map(({ x, label }, nth) => ({
      x,
      label: label === findings[nth - 1]?.label ? "" : label,
      tone: "bad" as const,
    })),
  ];
}
