import { SAME_CODE } from "../model/experiment.ts";
import type { ReportRule } from "./rule.ts";

/**
 * `same_code`, withheld: under `--git`, the sides read no file that differs between their worktrees. Use relative
 * paths, such as `PYTHONPATH=src`. `slower` still stands.
 *
 * The run itself finds this out, and warns (node/git/same-code.ts). A slowdown stands, since code may reach a side in
 * ways that leave no trace in its worktree.
 */
export const sameCode: ReportRule = {
  name: SAME_CODE,
  withhold: ({ experiment, comparison }) =>
    experiment.ranSameCode === true && comparison.verdict !== "slower" && "both sides ran the same code",
};
