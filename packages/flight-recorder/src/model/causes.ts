// The codes of findings and of open questions. The rule that brings one in says what it means.
export const CAUSES = [
  "not_issued",
  "op_mismatch",
  "size_mismatch",
  "dtype_mismatch",
  "order_deadlock",
  "p2p_not_sent",
  "gpu_fault",
  "unresponsive",
  "crashed",
  "killed",
] as const;

export type Cause = (typeof CAUSES)[number];

export const QUESTIONS = [
  "mismatch_tie",
  "unrecorded_transfers",
  "missing_dumps",
  "hidden_member",
  "unclear_progress",
  "possible_deadlock",
  "all_arrived",
  "silent_ranks",
  "too_early",
  "ranks_outside_world",
  "lost_peer",
  "mixed_runs",
  "stacks_only",
  "unseen_ranks",
  "nothing_recorded",
  "unread_input",
  "no_progress",
  "ends_before_transfers",
  "all_failed",
  "logged_tie",
  "unequal_messages",
  "odd_rank_out",
  "no_rank_stands_out",
  "nothing_logged",
  "local_ranks",
] as const;

export type Question = (typeof QUESTIONS)[number];
