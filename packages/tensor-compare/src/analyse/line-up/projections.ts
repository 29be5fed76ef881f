// Ports often compute q, k and v, or gate and up, in one matrix product. The parts are always taken in that order,
// never in the one that fits best, which would hide a port that fused them wrongly.
import { groupBy } from "@diag/stats";
import { passOf, withoutFirstPlace } from "../../model/names.ts";
import { distances, fuse, shapesFit, type Unit } from "./unit.ts";

const ROLES = {
  q: /\b(q_proj|query|wq|to_q|attn_q|q_lin|q)\b/,
  k: /\b(k_proj|key|wk|to_k|attn_k|k_lin|k)\b/,
  v: /\b(v_proj|value|wv|to_v|attn_v|v_lin|v)\b/,
  // T5's `wo` ends its feed-forward block.
  o: /\b(o_proj|out_proj|(?<!(Dense|mlp|ffn?)\.)wo|attn_output|(?<=Attention\.)o)\b(?=\.)/,
  gate: /\b(gate_proj|ffn_gate|w_gate)\b/,
  up: /\b(up_proj|ffn_up|w_up)\b/,
  down: /\b(down_proj|ffn_down|w_down)\b/,
  qkv: /\b(\w*qkv\w*|query_key_value|c_attn|W_pack)\b/i,
  gateup: /\b(gate_up\w*|w13|w12)\b/,
} as const;

const FUSIONS = [
  ["q", "k", "v"],
  ["gate", "up"],
] as const;

// Sketches of one tensor in two dtypes lie far closer than this.
const SAME_VALUES = 0.01;

function roleIn(name: string): [role: string, pattern: RegExp] | undefined {
  return Object.entries(ROLES).find(([, pattern]) => pattern.test(name));
}

/** What a unit computes, if its name says so, with whether it is a weight, an output, a gradient and so on. */
export function roleOf({ name, members }: Unit): string | undefined {
  const roles = members.map((member) => roleIn(member.name)?.[0]);
  const pattern = roleIn(name)?.[1];
  const match = pattern?.exec(name);
  return match
    ? `${roles.join("")} ${passOf(name)} ${withoutFirstPlace(name).slice(match.index + match[0].length)}`
    : undefined;
}

/** `own`, with each set of projections as one unit where `others` hold it fused. */
export function withFusions(own: readonly Unit[], others: readonly Unit[]): Unit[] {
  const siblings = groupBy(
    own.filter(({ name }) => roleIn(name) && !/\.input\b/.test(name)),
    ({ name, instance }) => `${name.replace(roleIn(name)?.[1] ?? "", "*")} ${instance}`,
  );
  const [theirRoles, theirInstances] = [new Set(others.map(roleOf)), groupBy(others, ({ instance }) => instance)];
  const partsOf = new Map<Unit, Unit[]>();
  const fusedFrom = (first: Unit, later: Unit[]): Unit => {
    const whole = fuse(first, later);
    partsOf.set(whole, [first, ...later]);
    return whole;
  };
  const candidates = [...siblings.values()].flatMap((group) =>
    FUSIONS.flatMap((roles) => {
      const [first, ...later] = roles.flatMap((role) => group.find(({ name }) => roleIn(name)?.[0] === role) ?? []);
      return first && later.length === roles.length - 1 && !theirRoles.has(roleOf(first))
        ? fusedFrom(first, later)
        : [];
    }),
  );
  // Any part at either end shows a fusion, if perhaps in the wrong order.
  const holdsPart = (unit: Unit, twin: Unit): boolean =>
    (partsOf.get(unit) ?? []).some((part) => Math.min(...distances(part, twin)) < SAME_VALUES);
  const hasTwin = (unit: Unit): boolean =>
    (theirInstances.get(unit.instance) ?? []).some(
      (twin) => shapesFit(unit, twin) && (roleOf(twin) === roleOf(unit) || holdsPart(unit, twin)),
    );
  const fused = [...groupBy(candidates, ({ template }) => template).values()].filter((list) => list.some(hasTwin));
  const byMember = new Map(fused.flat().flatMap((unit) => unit.members.map((member) => [member, unit] as const)));
  return [...new Set(own.map((unit) => byMember.get(unit.members[0]) ?? unit))];
}

/** Behind a fused gate and up, the activation also multiplies the two, and so is not the other side's activation. */
export function activationBeside({ name, members, isSum }: Unit): string | undefined {
  return members.length === 2 && !isSum && /\.output$/.test(name) ? name.replace(ROLES.gate, "act_fn") : undefined;
}
