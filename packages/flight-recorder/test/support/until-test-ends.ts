import { onTestFinished } from "vitest";
import { type ServeOptions, serveJob } from "../../src/index.ts";
import { stragglerJob } from "./dumps.ts";
import { toJson } from "./encode-dump.ts";
import { type MockHandler, startWorker } from "./mock-job.ts";
import { tracebackText } from "./stack-texts.ts";

export async function untilTestEnds<Started extends { stop(): Promise<void> }>(
  starting: Promise<Started>,
): Promise<Started> {
  const started = await starting;
  onTestFinished(() => started.stop());
  return started;
}

/** Mock workers of an NCCL job in which rank 1 is stuck in its data loader. */
export function startStuckWorkers(extra: (rank: number) => Record<string, MockHandler> = () => ({}), worldSize = 3) {
  return Promise.all(
    stragglerJob(worldSize, 1).map(({ rank, data }) => {
      const stack = rank === 1 ? tracebackText("next_batch", "data.py") : tracebackText("all_reduce");
      return untilTestEnds(startWorker({ dump_nccl_trace_json: toJson(data), dump_traceback: stack, ...extra(rank) }));
    }),
  );
}

export async function serve(options: ServeOptions): Promise<string> {
  const server = await serveJob({ port: 0, ...options });
  onTestFinished(() => server.close());
  return new URL(server.url).origin;
}
