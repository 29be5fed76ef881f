/** With fewer PC samples, chance decides the picture. */
export const ENOUGH_SAMPLES = 200;

/** Why an instruction did not issue, in rocprofiler-sdk's order: its name there, and in a report. */
export const STALL_REASONS = [
  ["NONE", "none"],
  ["NO_INSTRUCTION_AVAILABLE", "no_instruction"],
  ["ALU_DEPENDENCY", "alu_dependency"],
  ["WAITCNT", "waitcnt"],
  ["INTERNAL_INSTRUCTION", "internal_instruction"],
  ["BARRIER_WAIT", "barrier"],
  ["ARBITER_NOT_WIN", "arbiter_lost"],
  ["ARBITER_WIN_EX_STALL", "pipe_stalled"],
  ["OTHER_WAIT", "other_wait"],
  ["SLEEP_WAIT", "sleep"],
] as const;
