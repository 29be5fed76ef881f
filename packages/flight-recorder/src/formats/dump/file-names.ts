import { groupBy } from "@diag/stats";
import { MAX_WORLD_SIZE } from "../../model/evidence.ts";

// An extension starts with a letter, so that "rank.3" keeps its rank.
const EXTENSIONS = /(\.[A-Za-z][A-Za-z0-9]{0,7})*$/;
// What browsers, file managers, `cp --backup` and wget add to a second copy: " (1)", " - Copy (2)", " copy 2", " 2",
// ".~1~", and ".1" after an extension.
const COPY_MARK =
  /(?<=\d|\.[a-z]{2,6})(?: ?\([^()]*\)|[ _-]+copy[ _-]?\d*| \d{1,2}|\.~\d+~|(?<=\d\.(?:json|pkl|pickle))\.\d+)+(?=(?:\.[a-z]\w*)*$)/i;
// PyTorch's prefixes end in "rank_" or "dump_", and launchers append the host: "nccl_trace_rank_node02_5".
const HOST_AFTER_PREFIX = /^(?:.*(?:rank|dump|trace)[_-])(.*[A-Za-z].*|\d+(?:[.-]\d+){3})[_.-]$/i;
const HOST_BEFORE_PREFIX = /^(.*?\d.*?)[_.-]+(?:(?:nccl|comm_lib|gloo|fr)_)?(?:trace|dump|rank)[a-z_-]*$/i;
const NOT_HOSTS = /^(rank|dump|trace|nccl|gloo|comm_lib|json|pickle|fr|cpu|gpu|cuda|torchcomms)$/i;

export interface DumpName {
  /** The last run of digits before any extension. */
  readonly rank: number | undefined;
  /** All before the rank. */
  readonly prefix: string;
  readonly extension: string;
}

export function parseDumpName(path: string): DumpName {
  const whole = path.slice(path.lastIndexOf("/") + 1).replace(/\.gz$/i, "");
  const unmarked = whole.replace(COPY_MARK, "");
  const name = /\d/.test(unmarked) ? unmarked : whole;
  let extension = EXTENSIONS.exec(name)?.[0] ?? "";
  // In "trace.rank3" and "node.cluster_3.json" the dots belong to the name.
  if (/^\.rank\d/i.test(extension)) extension = extension.replace(/^\.\w+/, "");
  const stem = name.slice(0, name.length - extension.length);
  const digits = /(?<!\d)\d+(?=\D*$)/.exec(stem);
  const rank = Number(digits?.[0]);
  return { rank: rank < MAX_WORLD_SIZE ? rank : undefined, prefix: stem.slice(0, digits?.index), extension };
}

/** Gives the rank of a copy such as "trace_3.1" or "trace_3-2", which only the names beside it tell from a rank. */
export function ranksOfCopies(paths: readonly string[]): (path: string) => number | undefined {
  const byPrefix = groupBy(paths, (path) => parseDumpName(path).prefix);
  const uses = (prefix: string): number => byPrefix.get(prefix)?.length ?? 0;
  return (path) => {
    const { prefix } = parseDumpName(path);
    const original = parseDumpName(prefix);
    const isCopy =
      /\d[._-](?:(?:old|bak|backup|v)[._-]?)?$/i.test(prefix) && uses(original.prefix) >= 2 * uses(prefix) - 1;
    return isCopy ? original.rank : undefined;
  };
}

/** The host in a prefix that differs from host to host. */
export function hostInPrefix(prefix: string): string | undefined {
  const words = [HOST_AFTER_PREFIX, HOST_BEFORE_PREFIX].map((pattern) => pattern.exec(prefix)?.[1]);
  return words.find((word) => word !== undefined && !NOT_HOSTS.test(word));
}

/** Gives a test of whether a file that could not be read was meant to be a dump, like those that could. */
export function resemblance(dumpPaths: readonly string[]): (path: string) => boolean {
  const shapeOf = ({ prefix, extension }: DumpName): string => `${prefix.replace(/\d+/g, "#")}#${extension}`;
  const names = dumpPaths.map(parseDumpName);
  const shapes = new Set(names.map(shapeOf));
  const extensions = new Set(names.map(({ extension }) => extension));
  return (path) => {
    const name = parseDumpName(path);
    return shapes.has(shapeOf(name)) || (extensions.has(name.extension) && /trace|dump/i.test(name.prefix));
  };
}
