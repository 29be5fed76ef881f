// An evidence bundle is a folder: `bundle.json`, the workers' dumps in `dumps/`, their stack texts in `stacks/`, and
// the verdict of the time as `verdict.json`, `.txt` and `.html`. Only the first two are read back.
import type { Warning } from "@diag/calls";
import { DiagError, validate } from "@diag/calls";
import { type Folder, type Format, type Input, joinPath, jsonOf, type Source } from "@diag/io";
import * as z from "zod";
import { frameSchema } from "../model/analysis-schema.ts";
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

export const BUNDLE: Format = {
  name: "an evidence bundle of `flight watch`",
  recognise: ({ name }) => name === MANIFEST_NAME,
};

export interface Bundle {
  readonly dumps: Input;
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

/** Reads `input` if it is a bundle, or else the newest bundle in it. */
export function findBundle(input: Input): Bundle | undefined {
  if (input.kind !== "folder") return undefined;
  const own = manifestIn(input);
  if (own) return readBundle(input, own, []);
  const bundles = input
    .list()
    .filter((entry): entry is Folder => entry.kind === "folder" && BUNDLE_NAME.test(entry.name));
  const newest = bundles.at(-1);
  const manifest = newest && manifestIn(newest);
  if (!manifest) return undefined;
  const message = `${input.path} holds ${bundles.length} bundles. This is the newest, ${newest.path}.`;
  return readBundle(newest, manifest, bundles.length > 1 ? [{ code: "several_bundles", message }] : []);
}

function manifestIn(folder: Folder): Source | undefined {
  const entry = folder.get(MANIFEST_NAME);
  return entry?.kind === "file" ? entry : undefined;
}

function readBundle(folder: Folder, source: Source, warnings: Warning[]): Bundle {
  const [{ path }, manifest] = [source, jsonOf(source, versionSchema)];
  if (manifest.schema.version > SCHEMA.version) {
    throw new DiagError(
      "unsupported",
      `${path}: has version ${manifest.schema.version}, and was written by a newer diag`,
    );
  }
  const { worldSize, stillForMs, ranks } = validate(manifestSchema, manifest, path);
  const hosts = new Map(ranks.flatMap(({ rank, host }) => (host === undefined ? [] : [[rank, host] as const])));
  const sighting = { stillForMs, ranks: new Map(ranks.map((observation) => [observation.rank, observation])) };
  const dumps = folder.get(BUNDLE_DUMPS);
  if (dumps?.kind !== "folder")
    throw new DiagError("not_found", `${joinPath(folder.path, BUNDLE_DUMPS)}: no such folder`);
  return { dumps, evidence: { hosts, worldSize, sighting, warnings } };
}
