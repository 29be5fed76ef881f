import { parentPort } from "node:worker_threads";
import { fromTicket, type SourceTicket } from "@diag/io/node";
import { DumpFileReader, mapRankLists, type ReadResult } from "../formats/dump-file.ts";

/** Every dump spells out the whole world, so each list of ranks crosses once, and a config holds only its number. */
export interface ReadBatch {
  readonly results: ReadResult[];
  /** These continue the lists of this thread's earlier batches. */
  readonly newRankLists: string[];
}

const reader = new DumpFileReader();
const numbers = new Map<string, number>();

parentPort?.on("message", (tickets: readonly SourceTicket[]) => {
  const newRankLists: string[] = [];
  const numberOf = (ranks: string): string => {
    if (!numbers.has(ranks)) {
      numbers.set(ranks, numbers.size);
      newRankLists.push(ranks);
    }
    return String(numbers.get(ranks));
  };
  const results = tickets.map((ticket) => mapRankLists(reader.read(fromTicket(ticket)), numberOf));
  parentPort?.postMessage({ results, newRankLists } satisfies ReadBatch);
});
