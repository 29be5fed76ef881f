import type { Warning } from "@diag/calls";
import { getOrSet } from "@diag/stats";
import type { StepDigest } from "../analyse/steps/digest.ts";
import type { Fault } from "../model/fault.ts";
import { PHASES, type Phase } from "../model/record.ts";
import type { Finding } from "../model/results.ts";
import { RULES } from "./table.ts";

/** Each kind of fault of each key once, with its first step; the earliest first. `digests` ascend within a phase. */
export function findingsOf(digests: readonly StepDigest[]): Finding[] {
  const findings = PHASES.flatMap((phase) => {
    const own = digests.filter((digest) => digest.phase === phase);
    const withinSteps = own.flatMap(({ step, faults }) => faults.map((fault): [number, Fault] => [step, fault]));
    return gather(phase, [...withinSteps, ...RULES.flatMap((rule) => rule.inPhase?.(own) ?? [])]);
  });
  const order = RULES.map(({ kind }) => kind);
  return findings.sort((a, b) => a.firstStep - b.firstStep || order.indexOf(a.kind) - order.indexOf(b.kind));
}

function gather(phase: Phase, faults: [step: number, fault: Fault][]): Finding[] {
  const findings = new Map<string, Finding>();
  for (const [step, { kind, key, ranks, message }] of faults.sort(([a], [b]) => a - b)) {
    if (kind === "some_blank" || kind === "earlier_save") continue;
    const id = JSON.stringify([kind, key]);
    const finding = findings.get(id) ?? { kind, phase, key, firstStep: step, ranks: [...ranks], steps: [], message };
    if (finding.steps.at(-1) !== step) finding.steps.push(step);
    findings.set(id, finding);
  }
  return [...findings.values()];
}

/** What is odd without being a fault, once for each key. */
export function odditiesOf(digests: readonly StepDigest[]): Warning[] {
  const oddities = new Map<string, Warning>();
  for (const { phase, step, faults } of digests) {
    for (const { kind, key, message } of faults) {
      if (kind === "some_blank" || kind === "earlier_save")
        getOrSet(oddities, `${kind} ${key}`, () => ({
          code: kind,
          message: `${message}, first at ${phase} step ${step}.`,
        }));
    }
  }
  return [...oddities.values()];
}
