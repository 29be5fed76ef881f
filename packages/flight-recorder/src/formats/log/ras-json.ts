// What `ncclras -f json` prints: for each communicator, how many collectives of each kind its ranks have launched.
// Source: https://docs.nvidia.com/deeplearning/nccl/user-guide/docs/troubleshooting/ras.html
import { type Glimpse, jsonOf } from "@diag/io";
import * as z from "zod";
import { MAX_WORLD_SIZE } from "../../model/evidence.ts";
import type { Statement } from "../../model/testimony.ts";
import type { LogFormat } from "./log-format.ts";

const processSchema = z.object({
  rank: z.int().min(0).lt(MAX_WORLD_SIZE),
  host: z.string().optional(),
  pid: z.number().optional(),
  collective_counts: z.record(z.string(), z.number()).default({}),
});
const reportSchema = z.object({
  communicators: z.array(
    z.object({
      hash: z.string(),
      size: z.int().min(1).max(MAX_WORLD_SIZE),
      ranks: z.array(processSchema),
      missing_ranks: z.array(processSchema).default([]),
    }),
  ),
});

const isReport = ({ text }: Glimpse): boolean => /^\s*\{.*"communicators(_count)?"/s.test(text);

export const RAS_JSON: LogFormat = {
  name: "the JSON of `ncclras`",
  recognise: isReport,
  mayBe: isReport,
  async read(source) {
    const { path } = source;
    const statements = jsonOf(source, reportSchema).communicators.flatMap(({ hash, size, ranks, missing_ranks }) => {
      const most = new Map<string, number>();
      for (const [name, count] of ranks.flatMap(({ collective_counts }) => Object.entries(collective_counts)))
        most.set(name, Math.max(count, most.get(name) ?? 0));
      return [...ranks, ...missing_ranks].map(({ rank, host, pid, collective_counts: counts }, index): Statement => {
        const [name, lead] = [...most].find(([kind, count]) => (counts[kind] ?? 0) < count) ?? [];
        const standing = index >= ranks.length ? "missing" : name === undefined ? "level" : "behind";
        const what = {
          missing: "gave no answer",
          level: "is level with the first",
          behind: `has launched ${counts[name ?? ""] ?? 0} of ${lead} ${name}`,
        };
        const isKnown = host !== undefined && pid !== undefined;
        const where = isKnown ? ` (process ${pid} on ${host})` : "";
        const text = `in communicator ${hash}, rank ${rank}${where} ${what[standing]}`;
        const fact = {
          kind: "launches",
          communicator: hash,
          size,
          groupRank: rank,
          // Without both, nothing ties it to a rank of another communicator.
          process: isKnown ? `${host} ${pid}` : `${hash} ${rank}`,
          standing,
        } as const;
        return { ...fact, speaker: { node: host ?? "", host }, quote: { path, line: 1, text } };
      });
    });
    return { path, modifiedMs: source.stat().modifiedMs, lineCount: 0, statements, damage: undefined };
  },
};
