import { createReadStream } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { DiagError } from "@diag/calls";
import { statPath } from "@diag/io/node";
import { phaseSchema } from "../../model/record.ts";
import { contentType, type Store } from "../../model/store.ts";
import type { ViewerData } from "../../model/viewer-data.ts";
import { curveParts, outlineOf } from "../../present/outline.ts";
import { renderViewer } from "../../present/viewer-page.ts";
import { viewedStep } from "../../viewed-step.ts";
import type { FollowedRun } from "./followed-run.ts";
import { keptPictures, readRawPicture } from "./raw-picture.ts";

// Only what the layout of a run can hold, so no request leads outside it.
const MEDIA =
  /^((train|eval|test)\/\w[\w-]*-(\d+)\/\w[\w.-]*\.(?:jpg|png|webp|gif|mp4|webm|npy|wav))(\.values\.json)?$/;
const STEP = /^(train|eval|test)\/(\d+)\.json$/;
const CURVES = /^(train|eval|test)\/curves-(\d+)\.json$/;

/** Answers the viewer's requests. `path` has no leading slash. */
export async function route(
  runs: readonly FollowedRun[],
  path: string,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  if (path === "" || path === "index.html") {
    const page = renderViewer({ live: true, runs: await Promise.all(runs.map((run) => run.index(true))) });
    response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(page);
    return;
  }
  const [, nth, rest = ""] = /^run-(\d)\/(.*)$/.exec(path) ?? [];
  const run = runs[Number(nth)];
  const [, file, , , asValues] = MEDIA.exec(rest) ?? [];
  if (run && file && !asValues) return sendMedia(run.store, file, request, response);
  const data = run && (await dataAt(run, rest));
  if (!data) throw new DiagError("not_found", "no such page");
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(data));
}

async function dataAt(run: FollowedRun, name: string): Promise<ViewerData | undefined> {
  if (name === "index.json") return run.index(false);
  if (name === "overview.json") return run.overview();
  if (name === "outline.json") return outlineOf(await run.overview());
  const [, curvesPhase, part] = CURVES.exec(name) ?? [];
  if (curvesPhase) {
    const overview = (await run.overview()).phases[phaseSchema.parse(curvesPhase)];
    return overview && curveParts(overview)[Number(part)];
  }
  const [, stepPhase, stepNumber] = STEP.exec(name) ?? [];
  if (stepPhase) return run.step(stepPhase, Number(stepNumber)).then((found) => found && viewedStep(found));
  const [, file, phase = "", step] = MEDIA.exec(name) ?? [];
  const merged = await run.step(phase, Number(step));
  const picture = merged && keptPictures(merged).find((item) => item.file === file);
  return picture && readRawPicture(run.store, picture);
}

async function sendMedia(
  store: Store,
  file: string,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const url = await store.signedUrl?.(file);
  if (url !== undefined) {
    response.writeHead(302, { location: url }).end();
    return;
  }
  const path = store.fileOf?.(file);
  const content = path === undefined ? await store.read(file) : path;
  const size = typeof content === "string" ? (await statPath(content)).size : content.length;
  // Browsers seek in a clip by asking for a range of its bytes.
  const [, first, last] = /^bytes=(\d+)-(\d*)$/.exec(request.headers.range ?? "") ?? [];
  const [start, end] = [Number(first ?? 0), Math.min(last ? Number(last) : Infinity, size - 1)];
  if (start > end) {
    response.writeHead(416, { "content-range": `bytes */${size}` }).end();
    return;
  }
  response.writeHead(first === undefined ? 200 : 206, {
    "content-type": contentType(file),
    "content-length": end - start + 1,
    "accept-ranges": "bytes",
    "cache-control": "private, max-age=86400, immutable",
    ...(first !== undefined && { "content-range": `bytes ${start}-${end}/${size}` }),
  });
  if (typeof content === "string") await pipeline(createReadStream(content, { start, end }), response);
  else response.end(content.subarray(start, end + 1));
}
