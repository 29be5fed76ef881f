import { isDiagError } from "@diag/calls";
import { type Folder, type Glimpse, glimpseOf, type Input, type Source } from "@diag/io";
import { CONTENTS, type Content } from "./contents.ts";

// A folder of ten thousand dumps is known by its first and last few, and by the names of the rest.
const SAMPLE_SIZE = 24;
const MAX_DEPTH = 3;
const NOT_READ = new Uint8Array(0);

/** All that a file or folder seems to be. A folder is judged by its shallowest level that holds anything known. */
export function sniff(input: Input): Content[] {
  let level = input.kind === "folder" ? entriesOf(input) : [input];
  for (let depth = 1; ; depth++) {
    const isSampled = (index: number): boolean => index < SAMPLE_SIZE || index >= level.length - SAMPLE_SIZE;
    const seen = new Set(
      level.map((entry, index) => contentOf(glimpseOf(entry, isSampled(index) ? undefined : NOT_READ))),
    );
    const found = CONTENTS.filter((content) => seen.has(content));
    if (found.length > 0 || depth === MAX_DEPTH) return found;
    const folders = level.filter((entry) => entry.kind === "folder").slice(0, SAMPLE_SIZE);
    level = folders.flatMap((folder) => unlessUnreadable(() => entriesOf(folder)) ?? []);
  }
}

/** A torch.save file is a zip too, and no archive. */
export function readsWhole(source: Source): boolean {
  return contentOf(glimpseOf(source))?.tool === "tensor";
}

function contentOf(glimpse: Glimpse): Content | undefined {
  return unlessUnreadable(() => CONTENTS.find(({ formats }) => formats.some((format) => format.recognise(glimpse))));
}

function entriesOf(folder: Folder): Input[] {
  return folder
    .list()
    .filter((entry): entry is Input => entry.kind !== "unreadable" && !/^\.|^node_modules$/.test(entry.name));
}

/** The command that is chosen reports what it cannot read. */
function unlessUnreadable<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (isDiagError(error)) return undefined;
    throw error;
  }
}
