import type { Source } from "@diag/io";
import type { FoundFile } from "./formats/find-results.ts";
import { readResults } from "./formats/read-results.ts";
import type { Side } from "./model/experiment.ts";
import type { Lineage } from "./model/saved-run.ts";

/** What Node can find out about a file beyond its bytes. The core does without. */
export interface Surroundings {
  /** The file whose path is that of `source` and then `ending`. */
  readonly beside?: (source: Source, ending: string) => Source | undefined;
  readonly lineagesOf?: (commitIds: readonly string[]) => Promise<Record<string, Lineage>>;
}

/** Reads a file of results that was named, or found in a folder. */
export function readSide({ source, folder, innerPath }: FoundFile, { beside }: Surroundings): Side {
  const experiment = readResults(source, (ending) => {
    const entry = folder ? folder.get(source.name + ending) : beside?.(source, ending);
    return entry?.kind === "file" ? entry : undefined;
  });
  return { label: source.path, shortName: innerPath ?? source.path.replace(/.*[/\\]/s, ""), experiment };
}
