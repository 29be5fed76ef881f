// Shared with the page's script, which must not load zod.
import type { Pictures } from "./pictures.ts";

/** In a timeline, each number is `cycles * STATE_RADIX + state`. */
export const STATE_RADIX = 8;

/** What the page's script gets for each run. */
export interface TimelineData {
  readonly lanes: Pictures["timeline"]["lanes"];
  readonly occupancy: { readonly begin: number; readonly end: number; readonly waves: readonly number[] };
}
