import type { Explanations } from "../analyse/verdict/explanations.ts";
import { CAUTION } from "./caution.ts";
import { CLEARED_BY_LOGS } from "./cleared-by-logs.ts";
import { COVERAGE } from "./coverage.ts";
import { DEADLOCKS } from "./deadlocks.ts";
import { GONE_RANKS } from "./gone-ranks.ts";
import { GPU_FAULTS } from "./gpu-faults.ts";
import { IDLE_RANKS } from "./idle-ranks.ts";
import { LOGGED_ABSENCES } from "./logged-absences.ts";
import { LOGGED_MISMATCHES } from "./logged-mismatches.ts";
import { LOOSE_ENDS } from "./loose-ends.ts";
import { MISMATCHES } from "./mismatches.ts";
import { ONE_CAUSE_EACH } from "./one-cause-each.ts";
import { OWN_FAILURES } from "./own-failures.ts";
import type { Rule } from "./rule.ts";
import { UNSEEN_RANKS } from "./unseen-ranks.ts";

/** In the order in which they run, which is also that in which their causes outrank each other. */
export const RULES = [
  // What the entries show directly.
  MISMATCHES,
  GPU_FAULTS,
  // Where the waits lead.
  DEADLOCKS,
  IDLE_RANKS,
  UNSEEN_RANKS,
  LOOSE_ENDS,
  GONE_RANKS,
  // What logs and stacks add.
  CLEARED_BY_LOGS,
  OWN_FAILURES,
  LOGGED_MISMATCHES,
  LOGGED_ABSENCES,
  // What the verdict as a whole can claim.
  ONE_CAUSE_EACH,
  CAUTION,
  COVERAGE,
] as const;

type CodesOf<Row> = Row extends Rule ? keyof Row["explanations"] : never;
const explained: Explanations<CodesOf<(typeof RULES)[number]>> = Object.assign(
  {},
  ...RULES.map(({ explanations }) => explanations),
);

/** This does not compile while a cause or a question is without a rule that explains it. */
export const EXPLANATIONS: Explanations = explained;
