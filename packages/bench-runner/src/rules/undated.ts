import { isDated } from "../analyse/history/tracks.ts";
import { type HistoryRule, warnOf } from "./rule.ts";

/** `undated`: a file has no date, so all stand by name. */
export const undated: HistoryRule = {
  name: "undated",
  check: ({ files, isByName }) =>
    warnOf(
      undated.name,
      isByName && files.length > 1 ? files.filter((file) => !isDated(file)).map(({ shortName }) => shortName) : [],
      (list) => `The order is that of the files' names, or as given, since these have no date: ${list}.`,
    ),
};
