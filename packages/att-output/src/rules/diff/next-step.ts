import type { Diff } from "../../model/diff.ts";
import { percent } from "../../model/number-text.ts";

/** What to do about a diff that shows no change. */
export function nextSteps({
  verdict,
  obstacles = [],
  span,
  code,
  runs,
}: Pick<Diff, "verdict" | "obstacles" | "span" | "code" | "runs">): string[] {
  if (!span || obstacles.length > 0 || verdict === "slower" || verdict === "faster") return [];
  if (code.changed === false)
    return ["If you changed the kernel, check that it was rebuilt: both captures ran the same code."];
  if (verdict === "unchanged") {
    const [advice] = runs[1].verdict.advice;
    return [
      `Work on what bounds the candidate, which \`diag att report\` shows.${advice ? ` Its first advice: ${advice}` : ""}`,
    ];
  }
  const hidden = span.noise === null ? "any change" : `a change of under ${percent(span.noise, span.baseline)}`;
  return [
    `Time many launches of each build (rocprofv3 --kernel-trace --stats), since these captures hide ${hidden}. Or trace more waves (--att-shader-engine-mask, a larger problem): four times as many halve the noise.`,
  ];
}
