import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createPacer } from "@diag/calls";
import { replaceOwnFiles } from "@diag/io/node";
import { buildJob } from "../../analyse/job/build-job.ts";
import { diagnose } from "../../diagnose.ts";
import { BUNDLE_DUMPS, MANIFEST_NAME, toManifest } from "../../formats/bundle.ts";
import type { Analysis } from "../../model/analysis-schema.ts";
import { renderAnalysis } from "../../present/analysis-html.ts";
import { formatAnalysis } from "../../present/analysis-text.ts";
import { askWorkers } from "../live/ask-workers.ts";
import { fetchStacks, stackText } from "../live/fetch-stacks.ts";
import type { JobConnection } from "../live/job-connection.ts";
import { type Sightings, tellingRanks, toEvidence } from "../live/live-evidence.ts";
import { hasMoved, sampleDumps } from "../live/sample-dumps.ts";

/** Reads the job afresh into a bundle, which appears whole or not at all, and gives its verdict. */
export function saveBundle(
  connection: JobConnection,
  stall: Sightings,
  path: string,
  signal: AbortSignal,
): Promise<Analysis> {
  const { roster } = stall;
  const pace = createPacer(signal);
  return replaceOwnFiles(path, { findOwn: async () => [], index: MANIFEST_NAME }, async (draft) => {
    await mkdir(join(draft, BUNDLE_DUMPS));
    await mkdir(join(draft, "stacks"));
    const samples = await sampleDumps(
      connection,
      roster.workers,
      roster.workers.length,
      { signal },
      (rank, recorder, body) => writeFile(join(draft, BUNDLE_DUMPS, `${recorder}_rank_${rank}.json`), body),
    );
    const justMoved = samples
      .filter(({ rank, mark }) => hasMoved(stall.samples[rank]?.mark, mark))
      .map(({ rank }) => rank);
    const ranks = await tellingRanks(roster, samples, pace);
    const stacks = await fetchStacks(
      (handler, options) => askWorkers(connection, { signal }, handler, options),
      ranks,
      true,
    );
    for (const reply of stacks) {
      const text = stackText(reply);
      if (text !== undefined) await writeFile(join(draft, "stacks", `rank_${reply.rank}.txt`), text);
    }

    const evidence = toEvidence({ ...stall, samples, stacks, moved: new Set([...stall.moved, ...justMoved]) });
    const analysis = await diagnose(await buildJob(evidence, pace), pace);
    await writeFile(join(draft, MANIFEST_NAME), `${JSON.stringify(toManifest(evidence, new Date()))}\n`);
    await writeFile(join(draft, "verdict.json"), `${JSON.stringify(analysis, null, 2)}\n`);
    await writeFile(join(draft, "verdict.txt"), formatAnalysis(analysis));
    await writeFile(join(draft, "verdict.html"), renderAnalysis(analysis));
    return analysis;
  });
}
