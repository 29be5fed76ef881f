import { count } from "@diag/terminal";
import type { CaptureRule } from "../rule.ts";

/** `truncated`: waves that started never end, as when the trace buffer is full. */
export const truncated: CaptureRule = {
  code: "truncated",
  appliesTo: ["waves"],
  makesUseless: () => true,
  check({ launches: { starts, ends } }) {
    if (starts <= ends) return undefined;
    return `The trace is truncated: ${count(starts - ends, "wave")} never ended. Raise --att-buffer-size.`;
  },
};
