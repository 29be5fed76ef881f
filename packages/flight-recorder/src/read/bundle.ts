// An evidence bundle is a folder: `bundle.json`, the workers' dumps in `dumps/`, their stack texts in `stacks/`, and
// the verdict of the time as `verdict.json`, `.txt` and `.html`. Only the first two are read back.
import { readdir, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Warning } from "@diag/calls";
import { DiagError, validate } from "@diag/calls";
import { readJson } from "@diag/io/node";
import * as z from "zod";
import { frameSchema } from "../analyse/analysis-schema.ts";
import { type Evidence, MAX_WORLD_SIZE, SILENCES } from "../model/evidence.ts";
import { isSpawned } from "./stack-text.ts";

export const MANIFEST_NAME = "bundle.json";
export const BUNDLE_DUMPS = "dumps";
/** How `watch` names its bundles. */
export const BUNDLE_NAME = /^stall_\d{8}_\d{6}$/;

const SCHEMA = { name: "diag.flight.bundle", version: 1 } as const;
const versionSchema = z.looseObject({ schema: z.object({ name: z.literal(SCHEMA.name), version: z.int() }) });
const manifestSchema = z.object({
  worldSize: z.int().min(1).max(MAX_WORLD_SIZE),
  stillForMs: z.number(),
  ranks: z.array(
    z.object({
      rank: z.int().min(0),
      host: z.string().optional(),
      moved: z.boolean().optional(),
      silence: z.enum(SILENCES).optional(),
      // A bundle may hold another thread's stack, where faulthandler left out the main one.
      stack: z
        .array(frameSchema)
        .transform((frames) => (isSpawned(frames) ? undefined : frames))
        .optional(),
    }),
  ),
});

export interface Bundle {
  readonly dumpsPath: string;
  readonly evidence: Pick<Evidence, "hosts" | "worldSize" | "sighting" | "warnings">;
}

/** What a bundle must keep of a running job, besides its dumps, for the same verdict to be reached again. */
export function toManifest({ worldSize, hosts, sighting }: Evidence, createdAt: Date): object {
  const ranks = [...(sighting?.ranks ?? [])].map(([rank, observation]) => ({
    rank,
    host: hosts.get(rank),
    ...observation,
  }));
  return { schema: SCHEMA, createdAt: createdAt.toISOString(), worldSize, stillForMs: sighting?.stillForMs, ranks };
}

/** Reads `path` if it is a bundle or its manifest, or else the newest bundle in it. */
export async function findBundle(path: string): Promise<Bundle | undefined> {
  if (basename(path) === MANIFEST_NAME) return readBundle(dirname(path), []);
  if (await isBundle(path)) return readBundle(path, []);
  const names = (await readdir(path).catch(() => [])).filter((name) => BUNDLE_NAME.test(name)).sort();
  const newest = join(path, names.at(-1) ?? "");
  if (!(await isBundle(newest))) return undefined;
  return readBundle(
    newest,
    names.length > 1
      ? [{ code: "several_bundles", message: `${path} holds ${names.length} bundles. This is the newest, ${newest}.` }]
      : [],
  );
}

export async function isBundle(folder: string): Promise<boolean> {
  return (await stat(join(folder, MANIFEST_NAME)).catch(() => undefined))?.isFile() === true;
}

async function readBundle(folder: string, warnings: Warning[]): Promise<Bundle> {
  const path = join(folder, MANIFEST_NAME);
  const manifest = await readJson(path, versionSchema);
  if (manifest.schema.version > SCHEMA.version) {
    throw new DiagError(
      "unsupported",
      `${path}: has version ${manifest.schema.version}, and was written by a newer diag`,
    );
  }
  const { worldSize, stillForMs, ranks } = validate(manifestSchema, manifest, path);
  const hosts = new Map(ranks.flatMap(({ rank, host }) => (host === undefined ? [] : [[rank, host] as const])));
  const sighting = { stillForMs, ranks: new Map(ranks.map((observation) => [observation.rank, observation])) };
  return { dumpsPath: join(folder, BUNDLE_DUMPS), evidence: { hosts, worldSize, sighting, warnings } };
}
