import type { FileKind } from "./own-file.ts";

// Reports at a path that the user names, which several tools write.
export const PAGE_FILE: FileKind = {
  name: "a page",
  start: /^<!doctype html>\n<html lang="en">.*strict-dynamic/s,
  ending: /\.html?$/i,
};
export const TRACE_FILE: FileKind = {
  name: "a Perfetto trace",
  start: /^\{"displayTimeUnit":"[mn]s","traceEvents":\[/,
  ending: /\.(json|json\.gz|trace|pftrace)$/i,
};
export const PICTURE_FILE: FileKind = { name: "a picture", start: /^.PNG.*diag tensor/s, ending: /\.png$/i };
