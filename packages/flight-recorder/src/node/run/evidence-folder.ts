// Our side of the folder that assets/hook/sitecustomize.py writes to:
//
//   .progress/RANK          for how long the rank has stood still, once a second
//   .attempt                the launcher's count of restarts
//   .request_ATTEMPT        the name of the folder into which each rank is to save
//   attempt_0_stall_1/      dumps and stacks at a stall, and `attempt_0_end/` those at the end
//   output_HOST_PID.log     what the launcher printed on one node
import { mkdir, readdir, readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { mapLimited, systemCode } from "@diag/calls";
import { writeWhole } from "@diag/io/node";
import * as z from "zod";
import { nameDuration } from "../../model/wording.ts";
import { TIMEOUT_FOLDER } from "../job-settings.ts";

const READS_AT_ONCE = 16;
// Each rank looks once a second, and a dump with stacks can take a few.
const ANSWER_LIMIT_MS = 15_000;
const progressSchema = z.object({ stillSeconds: z.number(), waitingSeconds: z.number() });

export class EvidenceFolder {
  readonly path: string;
  private readonly seen = new Map<string, { modifiedMs: number; atMs: number }>();

  constructor(path: string) {
    this.path = path;
  }

  /** For how long no rank has issued or finished anything while some rank waited. */
  async stalledMs(): Promise<number> {
    const notes = await mapLimited(await this.names(".progress"), READS_AT_ONCE, async (name) => {
      const path = join(this.path, ".progress", name);
      const { stillSeconds, waitingSeconds } = progressSchema.parse(JSON.parse(await readFile(path, "utf8")));
      // A rank that has ended or is frozen writes no more. Only our own clock can time that.
      const [{ mtimeMs: modifiedMs }, known, atMs] = [await stat(path), this.seen.get(name), performance.now()];
      if (known?.modifiedMs !== modifiedMs) this.seen.set(name, { modifiedMs, atMs });
      const quietMs = known?.modifiedMs === modifiedMs ? atMs - known.atMs : 0;
      return { stillMs: 1000 * stillSeconds + quietMs, waitingMs: 1000 * waitingSeconds };
    });
    const waitingMs = notes.reduce((most, note) => Math.max(most, note.waitingMs), 0);
    return notes.reduce((least, { stillMs }) => Math.min(least, stillMs), waitingMs);
  }

  /** Has every rank save its evidence, and gives that folder. Of several nodes, only the first to ask gets it. */
  async saveStall(nth: number, stalledMs: number, signal: AbortSignal): Promise<string | undefined> {
    const attempt = await this.attempt();
    const name = `attempt_${attempt}_stall_${nth}`;
    const folder = join(this.path, name);
    if (await mkdir(folder).catch((error) => systemCode(error) === "EEXIST" || Promise.reject(error))) return undefined;
    await writeFile(join(folder, "stall.log"), `diag: nothing has moved for ${nameDuration(stalledMs)}\n`, {
      flag: "wx",
    });
    await writeWhole(join(this.path, `.request_${attempt}`), name);
    const ranks = await this.names(".progress");
    for (const endMs = performance.now() + ANSWER_LIMIT_MS; performance.now() < endMs; ) {
      await setTimeout(250, undefined, { signal });
      const saved = new Set(await this.names(name));
      if (ranks.every((rank) => saved.has(`trace_rank_${rank}`) || saved.has(`nccl_trace_rank_${rank}`))) break;
    }
    return folder;
  }

  /** What tells of the job's end: the last attempt's dumps and stacks, and all nodes' output. */
  async endPaths(): Promise<string[]> {
    const wanted = [`attempt_${await this.attempt()}_end`, TIMEOUT_FOLDER];
    return (await this.names(""))
      .filter((name) => wanted.includes(name) || name.endsWith(".log"))
      .map((name) => join(this.path, name));
  }

  private async attempt(): Promise<number> {
    return Number(await readFile(join(this.path, ".attempt"), "utf8").catch(() => "0"));
  }

  private async names(inner: string): Promise<string[]> {
    return (await readdir(join(this.path, inner)).catch(() => [])).filter((name) => !name.startsWith("."));
  }
}
