import { DiagError } from "@diag/calls";
import { parseJson, type Source, textOf } from "@diag/io";
import * as z from "zod";
import { MAX_WORLD_SIZE } from "../model/evidence.ts";

const MAX_HOSTS_BYTES = 64 * 2 ** 20;
const RANKS = /^(\d+)(?:-(\d+))?$/;
const SLOTS = /^(\S+?)(?:\s+slots\s*=\s*|:)(\d+)(?:\s+max[_-]slots\s*=\s*\d+)?$/;
const RANK_HEADING = /^(global[ _]?)?ranks?$/i;
const HOST_HEADING = /^(hosts?|host_?name|nodes?)$/i;

interface Line {
  readonly text: string;
  /** The file and the line's number. */
  readonly where: string;
}

const hostsSchema = z.union([
  z.array(z.string()),
  z.record(z.string().regex(/^\d+$/), z.string()),
  z.record(z.string(), z.array(z.int().nonnegative())),
]);

/**
 * Reads which host runs which rank. Lines are `RANKS HOST` in either order, `HOST slots=N`, or a bare `HOST`;
 * bare hosts share the `worldSize` ranks evenly, in order. JSON is a list by rank, rank to host, or host to ranks.
 */
export function readHostsFile(source: Source, worldSize: number): Map<number, string> {
  const [{ path }, text] = [source, textOf(source, MAX_HOSTS_BYTES)];
  if (/^\s*[[{]/.test(text)) return fromJson(parseJson(text, path), path);
  const all = text
    .split(/\r\n?|\n/)
    .map((line, index) => ({ text: line.replace(/#.*/, "").trim(), where: `${path}: line ${index + 1}` }));
  const lines = belowHeading(all.filter((line) => /[^\s,;]/.test(line.text)));
  if (lines.length === 0) throw new DiagError("empty_file", `${path}: names no host`);

  const hosts = new Map<number, string>();
  const assign = (first: number, last: number, host: string, where: string): void => {
    if (last >= MAX_WORLD_SIZE) throw new DiagError("too_large", `${where}: ranks end at ${MAX_WORLD_SIZE - 1}`);
    for (let rank = first; rank <= last; rank++) {
      if (hosts.has(rank)) throw new DiagError("wrong_format", `${where}: rank ${rank} is listed twice`);
      hosts.set(rank, host);
    }
  };
  const allBare = lines.every((line) => wordsOf(line.text).length === 1);
  if (allBare && worldSize % lines.length !== 0 && lines.length < worldSize) {
    const hint = 'write "RANK HOST" on each line, or give the world size';
    throw new DiagError(
      "wrong_format",
      `${path}: ${lines.length} hosts cannot share ${worldSize} ranks evenly; ${hint}`,
    );
  }
  for (const { text: line, where } of lines) {
    const words = wordsOf(line);
    const ranges = words.map((word) => RANKS.exec(word)).filter((range) => range !== null);
    const [host, ...otherWords] = words.filter((word) => !RANKS.test(word));
    const [, slotsHost, slots] = SLOTS.exec(line) ?? [];
    if (slotsHost !== undefined && !RANKS.test(slotsHost)) {
      assign(hosts.size, hosts.size + Number(slots) - 1, slotsHost, where);
    } else if (host !== undefined && allBare) {
      assign(hosts.size, hosts.size + Math.ceil(worldSize / lines.length) - 1, host, where);
    } else if (host !== undefined && otherWords.length === 0 && ranges.length > 0) {
      for (const [, first, last = first] of ranges) assign(Number(first), Number(last), host, where);
    } else {
      throw new DiagError("wrong_format", `${where}: expected "RANK HOST", "FIRST-LAST HOST" or "HOST slots=N"`);
    }
  }
  return hosts;
}

/** Drops a table's heading and what stands above it, and any columns but those of the rank and the host. */
function belowHeading(lines: readonly Line[]): Line[] {
  const cellsOf = ({ text }: Line): string[] => text.split(/[,;\t]/).map((cell) => cell.replaceAll('"', "").trim());
  const isHeading = (words: readonly string[]): boolean =>
    [RANK_HEADING, HOST_HEADING].every((name) => words.some((word) => name.test(word)));
  const at = lines.findIndex((line) => isHeading(cellsOf(line)) || isHeading(wordsOf(line.text)));
  const heading = lines[at];
  const headings = heading ? cellsOf(heading) : [];
  const rows = lines.slice(at + 1);
  if (headings.length <= 2) return rows;
  const columns = [RANK_HEADING, HOST_HEADING].map((name) => headings.findIndex((cell) => name.test(cell)));
  return rows.map((line) => ({ ...line, text: columns.map((column) => cellsOf(line)[column]).join(" ") }));
}

function wordsOf(line: string): string[] {
  return line.split(/[\s,;:"]+/).filter((word) => word !== "");
}

function fromJson(json: unknown, path: string): Map<number, string> {
  const { data } = hostsSchema.safeParse(json);
  if (!data) throw new DiagError("wrong_format", `${path}: expected a list of hosts, rank to host, or host to ranks`);
  const hosts = new Map<number, string>();
  for (const [key, value] of Object.entries<string | number[]>({ ...data })) {
    if (typeof value === "string") hosts.set(Number(key), value);
    else for (const rank of value) hosts.set(rank, key);
  }
  return hosts;
}
