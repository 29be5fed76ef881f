import { statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { DiagError } from "@diag/calls";
import { filesMatching, rocmRoots } from "../llvm/llvm-tools.ts";

const LIBRARY_NAME = "librocprof-trace-decoder.so";
const LIBRARY_PATTERN = /^librocprof-trace-decoder\.so(\.\d+)*$/;

/** AMD's decoder library: the file or folder that was `chosen`, or the first in the places that AMD's tools search. */
export function findAmdLibrary(chosen: string | undefined): string {
  const places = chosen === undefined ? usualPlaces() : [chosen];
  for (const place of places) {
    const isFile = statSync(place, { throwIfNoEntry: false })?.isFile();
    const found = isFile ? place : filesMatching(place, LIBRARY_PATTERN)[0];
    if (found !== undefined) return resolve(found);
  }
  const advice = "Name it with --decoder-library or ROCPROF_TRACE_DECODER_LIB";
  throw new DiagError("missing_program", `${LIBRARY_NAME} was not found. Looked in: ${places.join(", ")}. ${advice}`);
}

function usualPlaces(): string[] {
  const { ROCPROF_TRACE_DECODER_LIB, ROCPROF_ATT_LIBRARY_PATH, LD_LIBRARY_PATH, VIRTUAL_ENV, CONDA_PREFIX } =
    process.env;
  const pythonPrefixes = [VIRTUAL_ENV, CONDA_PREFIX, join(homedir(), ".local"), "/usr/local"];
  const pipDirs = pythonPrefixes
    .flatMap((prefix) => (prefix ? filesMatching(join(prefix, "lib"), /^python3/) : []))
    .flatMap((dir) => filesMatching(dir, /^(site|dist)-packages$/))
    .map((dir) => join(dir, "_rocm_sdk_core", "lib"));
  const rocmDirs = rocmRoots().map((root) => join(root, "lib"));
  const places = [
    ROCPROF_TRACE_DECODER_LIB,
    ...[ROCPROF_ATT_LIBRARY_PATH, LD_LIBRARY_PATH].flatMap((list) => list?.split(delimiter)),
    ...rocmDirs.slice(0, -1),
    ...pipDirs,
    ...rocmDirs.slice(-1),
  ];
  return [...new Set(places.flatMap((place) => place || []))];
}
