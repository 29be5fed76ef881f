import { formatOf, type Input, unknownFormat, walk } from "@diag/io";
import type { Warn } from "../model/imported.ts";
import type { Importable } from "./import-format.ts";
import { IMPORT_FORMATS } from "./table.ts";
import { eventFiles, TENSORBOARD } from "./tensorboard/board.ts";

/** All that can be imported at or below `input`, with numbered steps in ascending order. */
export async function findImportables(input: Input, warn: Warn, signal?: AbortSignal): Promise<Importable[]> {
  if (input.kind === "file") {
    if (formatOf(IMPORT_FORMATS, input) !== TENSORBOARD) throw unknownFormat(IMPORT_FORMATS, input);
    return eventFiles([input], "", warn);
  }
  const { listings, skipped, archives } = await walk([input], { signal });
  for (const { message } of [...skipped, ...archives]) warn({ code: "not_searched", message: `${message}.` });
  const search = { warn, totals: new Map() };
  const found = listings.flatMap(({ folder, files, depth }) => {
    const keyPrefix = depth === 0 ? "" : `${folder.path.split("/").slice(-depth).join("/")}/`;
    return IMPORT_FORMATS.flatMap((format) => format.findIn({ folder, files, keyPrefix }, search));
  });
  const { compare } = new Intl.Collator("en", { numeric: true });
  return found.sort((a, b) => compare(a.path, b.path));
}
