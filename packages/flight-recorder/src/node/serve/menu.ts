import { isDiagError } from "@diag/calls";
import { getOrSet } from "@diag/stats";
import type { Handler, LiveJob } from "../handlers/handler.ts";

// A job may begin to use a recorder, or be restarted with another backend.
const LIFETIME_MS = 30_000;

type Link = NonNullable<Handler["links"]>[number];

/** The handlers' links that apply to the job. The pages of the others still open by their paths. */
export class Menu {
  private readonly links: readonly Link[];
  /** As of the last look at the job. */
  shown: readonly Link[];
  private askedAtMs = -Infinity;

  constructor(handlers: readonly Handler[]) {
    this.links = [...new Map(handlers.flatMap(({ links = [] }) => links).map((link) => [link.path, link])).values()];
    this.shown = this.links;
  }

  async linksFor(job: LiveJob): Promise<readonly Link[]> {
    if (performance.now() - this.askedAtMs < LIFETIME_MS) return this.shown;
    try {
      const answers = new Map<Link["applies"], Promise<boolean> | boolean>();
      const applies = await Promise.all(
        this.links.map(({ applies: ask }) => getOrSet(answers, ask, () => ask?.(job) ?? true)),
      );
      [this.shown, this.askedAtMs] = [this.links.filter((_, index) => applies[index]), performance.now()];
    } catch (error) {
      // The page itself says that the job does not answer.
      if (!isDiagError(error)) return this.links;
    }
    return this.shown;
  }
}
