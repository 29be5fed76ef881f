import type { Source } from "@diag/io";
import type { FoundFile } from "./formats/find-results.ts";
import { readResults } from "./formats/read-results.ts";
import type { Side } from "./model/experiment.ts";
import type { Lineage } from "./model/saved-run.ts";

/** What Node can find out about a file beyond its bytes. The core does without. */
export interface Surroundings {
  /** The file whose path is that of `source` and then `ending`. */
  readonly beside?: (source: Source, ending: string) => Source | undefined;
  readonly sibling?: (source: Source, name: string) => Source | undefined;
  readonly lineagesOf?: (commitIds: readonly string[]) => Promise<Record<string, Lineage>>;
}

/** Reads a file of results that was named, or found in a folder. */
export function readSide({ source, folder, innerPath }: FoundFile, { beside, sibling }: Surroundings): Side {
  const inFolder = (name: string): Source | undefined => {
    const entry = folder?.get(name);
    return entry?.kind === "file" ? entry : undefined;
  };
  const experiment = readResults(source, {
    beside: (ending) => (folder ? inFolder(source.name + ending) : beside?.(source, ending)),
    sibling: (name) => (folder ? inFolder(name) : sibling?.(source, name)),
  });
  return { label: source.path, shortName: innerPath ?? source.path.replace(/.*[/\\]/s, ""), experiment };
}
