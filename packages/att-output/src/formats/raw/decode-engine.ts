import { type Bytes, openSource, type Source } from "@diag/io";
import { type Sink, warningBatch } from "../../model/records.ts";
import type { Wave } from "../../model/wave.ts";
import { EngineRecorder } from "./engine-recorder.ts";
import { Gfx9Decoder } from "./gfx9-decoder.ts";
import { type Gfx9Header, HEADER_BYTES, type RdnaHeader, readHeader } from "./header.ts";
import type { LoadedRange } from "./markers.ts";
import { RdnaDecoder } from "./rdna-decoder.ts";
import type { Stitcher } from "./stitcher.ts";
import { TraceWindow } from "./trace-window.ts";

// Real traces are under half zeros. A small one may be padded, so only larger ones are judged.
const MOSTLY_ZEROS = { share: 0.9, minBytes: 4096 };

export interface EngineJob {
  readonly trace: Source;
  readonly se: number;
  /** Absent when the waves are not wanted. */
  readonly stitcher: Stitcher | undefined;
  /** False when the code has absolute addresses only, which saves the pass that looks for markers. */
  readonly needsMarkers: boolean;
  /** By slot: columns that the engines before left, which spares growing new ones. */
  readonly waves: Wave[];
  /** Awaited between pieces of work, with the share of the file that is done. */
  onShare(share: number): Promise<void>;
}

/** Decodes one shader engine's raw trace. A file that is not one is refused before the sink gets anything. */
export async function decodeEngine(job: EngineJob, sink: Sink): Promise<void> {
  const file = openSource(job.trace);
  try {
    const header = readHeader(file);
    const firstPass = { ...job, stitcher: undefined, onShare: () => job.onShare(0) };
    const preloaded = job.needsMarkers ? await decodePass(file, header, firstPass, [], () => undefined) : [];
    sink({ kind: "engine", se: job.se });
    sink({ kind: "gfxip", gfxip: header.gfxip });
    await decodePass(file, header, job, preloaded, sink);
  } finally {
    file.close();
  }
}

async function decodePass(
  file: Bytes,
  header: Gfx9Header | RdnaHeader,
  { stitcher, waves, onShare }: EngineJob,
  preloaded: readonly LoadedRange[],
  sink: Sink,
): Promise<LoadedRange[]> {
  const isRdna = header.gfxip !== 9;
  const rules = { isRdna, omitsBarrierWaits: isRdna && header.omitsBarrierWaits };
  const recorder = new EngineRecorder(sink, stitcher, rules, preloaded);
  const window = new TraceWindow(file);
  const decoder = isRdna ? new RdnaDecoder(header, window, recorder, waves) : new Gfx9Decoder(header, window, recorder);
  let zeros = 0;
  for (let position = HEADER_BYTES; window.load(position).filled > 0; position += decoder.decodeWindow()) {
    zeros += window.countZeros();
    await onShare(position / file.size);
  }
  decoder.finish();
  for (const warning of recorder.anomalies.toWarnings(file.name)) sink({ kind: "warning", warning });
  if (file.size >= MOSTLY_ZEROS.minBytes && zeros > MOSTLY_ZEROS.share * file.size) {
    const share = `${Math.floor((100 * zeros) / file.size)}%`;
    const cause = "The GPU wrote little to the trace buffer, or it was saved before the kernel ran";
    sink(warningBatch("mostly_zeros", `${file.name}: the file is mostly zeros (${share}). ${cause}.`));
  }
  return recorder.markers.preloaded;
}
