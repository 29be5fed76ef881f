import type { CodeRow } from "./code-index.ts";

/** A row's source is `path:line`, then ` -> caller:line` for each level of inlining. Line 0 is written `?`. */
export const FRAME_SEPARATOR = " -> ";

const MAX_FRAME_CHARACTERS = 28;

export type FrameChoice = "innermost" | "outermost";

function framesOf(source: string | null): string[] {
  return source ? source.split(FRAME_SEPARATOR) : [];
}

/** The empty string where there is no source. */
export function pickFrame(source: string | null, choice: FrameChoice): string {
  return framesOf(source).at(choice === "innermost" ? 0 : -1) ?? "";
}

export function parseFrame(frame: string): { path: string; line: number } | undefined {
  const match = /^(.+?):(\d+|\?)(?::\d+)?$/s.exec(frame);
  return match?.[1] === undefined ? undefined : { path: match[1], line: Number(match[2]) || 0 };
}

/** A frame without its folders. A long name loses its start, since the line number matters most. */
export function shortFrame(frame: string): string {
  const name = frame.slice(Math.max(frame.lastIndexOf("/"), frame.lastIndexOf("\\")) + 1);
  return name.length > MAX_FRAME_CHARACTERS ? `…${name.slice(1 - MAX_FRAME_CHARACTERS)}` : name;
}

/** The source files that the instructions name, in order of first mention. */
export function mentionedSources(rows: readonly CodeRow[]): string[] {
  const sources = new Set(rows.flatMap(({ kind, source }) => (kind === "instruction" ? [source] : [])));
  return [...new Set([...sources].flatMap(framesOf).flatMap((frame) => parseFrame(frame)?.path ?? []))];
}
