// filenames.json lists the other files of a viewer directory. rocprofv3 writes null for an empty list.
// Source: https://github.com/ROCm/rocm-systems/blob/1b9c4736d7eb9d02d3fb1bbd3096b6f6c65c9810/projects/rocprofiler-sdk/source/lib/att-tool/filenames.cpp
import { DiagError, validate } from "@diag/calls";
import { bytesOf, type Folder, fileAt, joinPath } from "@diag/io";
import * as z from "zod";
import { type JsonObject, toPlain } from "../../model/json-value.ts";
import { MAX_JSON_BYTES } from "../json/limits.ts";
import { JsonScanner } from "../json/scanner.ts";

export const MANIFEST_NAME = "filenames.json";

const integerKey = z.string().regex(/^\d{1,9}$/, "expected an integer as the key");
// A name with a folder in it could lead out of the directory.
const fileName = z.string().regex(/^[^/\\\0]+$/, "expected a plain file name");
const listingSchema = z.tuple([fileName, z.number(), z.number()], z.unknown());
const listingsByEngine = z.record(integerKey, z.array(listingSchema).nullable()).nullish();

/** All but `wave_filenames`, which is too large to hold as a tree. */
export const manifestSchema = z.object({
  gfxip: z.int().optional(),
  version: z.string().optional().catch(undefined),
  counter_names: z.array(z.string()).nullish(),
  other_simd_filenames: listingsByEngine,
  shaderdata_filenames: listingsByEngine,
  thread_trace: z.boolean().optional(),
  pc_sampling: z.boolean().optional(),
  is_pcs_stochastic: z.boolean().optional(),
});

export interface SlotListing {
  readonly se: number;
  readonly simd: number;
  readonly slot: number;
  readonly waves: number;
  /** In order of wave number. They are kept as one string, since a string for each swells the heap for good. */
  files(): string[];
}

export interface Manifest {
  readonly gfxip: number | undefined;
  readonly version: string | undefined;
  readonly counterNames: readonly string[];
  readonly samplingFlags: JsonObject;
  /** The slots that have waves, in order of engine, SIMD and slot. */
  readonly slots: readonly SlotListing[];
  readonly otherSimdFiles: ReadonlyMap<number, readonly string[]>;
  readonly shaderdataFiles: ReadonlyMap<number, readonly string[]>;
}

export function readManifest(dir: Folder): Manifest {
  const path = joinPath(dir.path, MANIFEST_NAME);
  if (!dir.get(MANIFEST_NAME))
    throw new DiagError("truncated", `${path} is missing. Was rocprofv3 or the copy cut short?`);
  const scanner = new JsonScanner(bytesOf(fileAt(dir, MANIFEST_NAME), MAX_JSON_BYTES), path);
  const slots: SlotListing[] = [];
  const others = scanner.fields({ wave_filenames: () => readSlots(scanner, `${path}: wave_filenames`, slots) });
  scanner.expectEnd();
  const fields = validate(manifestSchema, others, path);
  const flags = (["thread_trace", "pc_sampling", "is_pcs_stochastic"] as const).flatMap((name) => {
    const flag = fields[name];
    return flag === undefined ? [] : [[name, flag] as const];
  });
  const filesOf = (listings: z.infer<typeof listingsByEngine>): Map<number, string[]> =>
    new Map(Object.entries(listings ?? {}).map(([se, files]) => [Number(se), files?.map(([file]) => file) ?? []]));
  return {
    gfxip: fields.gfxip,
    version: fields.version,
    counterNames: fields.counter_names ?? [],
    samplingFlags: new Map(flags),
    slots: slots.sort((a, b) => a.se - b.se || a.simd - b.simd || a.slot - b.slot),
    otherSimdFiles: filesOf(fields.other_simd_filenames),
    shaderdataFiles: filesOf(fields.shaderdata_filenames),
  };
}

/** The tree goes by engine, SIMD, slot and wave number, and may have null at any level. */
function readSlots(scanner: JsonScanner, subject: string, slots: SlotListing[]): void {
  const eachKey = (parent: string, visit: (key: number, subject: string) => void): void => {
    if (scanner.acceptNull()) return;
    scanner.object((key) => visit(Number(validate(integerKey, key, `${parent}.${key}`)), `${parent}.${key}`));
  };
  const readSlot = (se: number, simd: number, slot: number, inSlot: string): void => {
    const numbered: [number, string][] = [];
    eachKey(inSlot, (id, leaf) => {
      if (!scanner.acceptNull()) numbered.push([id, validate(listingSchema, toPlain(scanner.value()), leaf)[0]]);
    });
    if (numbered.length > 0)
      slots.push(
        slotListing(
          se,
          simd,
          slot,
          numbered.sort(([a], [b]) => a - b).map(([, file]) => file),
        ),
      );
  };
  eachKey(subject, (se, inEngine) =>
    eachKey(inEngine, (simd, inSimd) => eachKey(inSimd, (slot, inSlot) => readSlot(se, simd, slot, inSlot))),
  );
}

function slotListing(se: number, simd: number, slot: number, files: readonly string[]): SlotListing {
  const joined = files.join("/");
  return { se, simd, slot, waves: files.length, files: () => joined.split("/") };
}
