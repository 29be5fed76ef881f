// filenames.json lists the other files of a viewer directory. rocprofv3 writes null for an empty list.
import { join } from "node:path";
import { validate } from "@diag/errors";
import { parseJson, readText } from "@diag/files";
import * as z from "zod";
import type { JsonObject } from "../../json/value.ts";

export const MANIFEST_NAME = "filenames.json";

const byInteger = <T extends z.ZodType>(value: T) => z.record(z.string().regex(/^\d{1,9}$/), value).nullish();
// A name with a folder in it could lead out of the directory.
const fileName = z.string().regex(/^[^/\\\0]+$/, "expected a plain file name");
const listing = z.tuple([fileName, z.number(), z.number()], z.unknown());

export const manifestSchema = z.object({
  gfxip: z.int().optional(),
  version: z.string().optional().catch(undefined),
  counter_names: z.array(z.string()).nullish(),
  wave_filenames: byInteger(byInteger(byInteger(byInteger(listing.nullable())))),
  other_simd_filenames: byInteger(z.array(listing).nullable()),
  shaderdata_filenames: byInteger(z.array(listing).nullable()),
  thread_trace: z.boolean().optional(),
  pc_sampling: z.boolean().optional(),
  is_pcs_stochastic: z.boolean().optional(),
});

export interface WaveListing {
  readonly file: string;
  readonly simd: number;
  readonly slot: number;
}

export interface Manifest {
  readonly gfxip: number | undefined;
  readonly version: string | undefined;
  readonly counterNames: readonly string[];
  readonly samplingFlags: JsonObject;
  readonly waves: ReadonlyMap<number, readonly WaveListing[]>;
  readonly otherSimdFiles: ReadonlyMap<number, readonly string[]>;
  readonly shaderdataFiles: ReadonlyMap<number, readonly string[]>;
}

export async function readManifest(dir: string): Promise<Manifest> {
  const path = join(dir, MANIFEST_NAME);
  const fields = validate(manifestSchema, parseJson(await readText(path), path), path);
  const flags = (["thread_trace", "pc_sampling", "is_pcs_stochastic"] as const).flatMap((name) => {
    const flag = fields[name];
    return flag === undefined ? [] : [[name, flag] as const];
  });
  const filesOf = (listings: typeof fields.other_simd_filenames): Map<number, string[]> =>
    new Map(entriesOf(listings).map(([se, files]) => [se, files.map(([file]) => file)]));
  return {
    gfxip: fields.gfxip,
    version: fields.version,
    counterNames: fields.counter_names ?? [],
    samplingFlags: new Map(flags),
    waves: waveListings(fields.wave_filenames),
    otherSimdFiles: filesOf(fields.other_simd_filenames),
    shaderdataFiles: filesOf(fields.shaderdata_filenames),
  };
}

/** Flattens `wave_filenames` to a list for each shader engine. */
export function waveListings(tree: z.infer<typeof manifestSchema>["wave_filenames"]): Map<number, WaveListing[]> {
  const waves = entriesOf(tree).map(([se, simds]): [number, WaveListing[]] => [
    se,
    entriesOf(simds).flatMap(([simd, slots]) =>
      entriesOf(slots).flatMap(([slot, ids]) => entriesOf(ids).map(([, [file]]) => ({ file, simd, slot }))),
    ),
  ]);
  return new Map(waves);
}

function entriesOf<T>(record: Record<string, T | null | undefined> | null | undefined): [number, T][] {
  return Object.entries(record ?? {}).flatMap(([key, value]): [number, T][] => (value ? [[Number(key), value]] : []));
}
