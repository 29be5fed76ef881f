import { valueAt } from "../../model/column.ts";
import { type Call, callAt, type Dump } from "../../model/dump.ts";

// Longer than the run of equal calls in a model's layers tends to be.
const MAX_CONTEXT = 256;

/** What a rank would have called next, by what followed the same calls in earlier steps. */
export function predictNextCall(dump: Dump): Call | undefined {
  const { call } = dump.columns;
  const last = dump.length - 1;
  let best = { index: -1, context: 0 };
  for (let index = last - 1; index >= Math.max(0, last - 8 * MAX_CONTEXT); index--) {
    let context = 0;
    while (
      context <= index &&
      context < MAX_CONTEXT &&
      valueAt(call, index - context) === valueAt(call, last - context)
    ) {
      context++;
    }
    if (context > best.context) best = { index, context };
    if (context === MAX_CONTEXT) break;
  }
  return best.index < 0 ? undefined : callAt(dump, best.index + 1);
}
