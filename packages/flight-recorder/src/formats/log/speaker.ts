// Launchers put their prefixes before a line, one outside the other:
//
//   1: [default2]:[rank6]:[E1102 03:14:07.007313778 ProcessGroupNCCL.cpp:685] [Rank 2] Watchdog caught ...
//   srun's task, torchrun's local rank, PyTorch's global rank, the time, and then the rank within a group
import type { Speaker } from "../../model/testimony.ts";

export interface Utterance {
  readonly speaker: Speaker;
  /** Equal for the lines of one process, as far as the prefixes tell. */
  readonly voice: string;
  /** Without the prefixes and the spaces at its end, and with its indentation. */
  readonly text: string;
}

type Prefix = readonly [pattern: RegExp, meaning: (found: string) => Partial<Speaker>];

const PREFIXES: readonly Prefix[] = [
  [/^\[rank(\d{1,6})\]: ?/, (rank) => ({ rank: Number(rank), isPrefixed: true })],
  // torchrun --tee names the role.
  [/^\[[A-Za-z_]+(\d{1,4})\]:/, (localRank) => ({ localRank: Number(localRank) })],
  // srun --label
  [/^ *(\d{1,6}): ?/, (task) => ({ node: task })],
  // Ray, for a worker on another host; then Ray and vLLM.
  [/^\([^()]*pid=\d+, ip=([^()]+)\) ?/, (host) => ({ host, node: host })],
  [/^\((?:VllmWorker rank=|Worker_TP)(\d{1,6})(?:_EP\d+)? pid=\d+\) ?/, (rank) => ({ rank: Number(rank) })],
  [/^\([^()]*pid=\d+\)() ?/, () => ({})],
  // vLLM's logger repeats this on each line of a traceback.
  [/^(?:ERROR|WARNING|INFO) \d\d-\d\d [\d:.]+ \[?[\w/]+\.py:\d+\]() ?/, () => ({})],
  // SGLang's coordinates in its mesh, which are the rank where tensors alone are split.
  [/^\[\d{4}-\d\d-\d\d [\d:.,]+ TP(\d{1,6})(?: EP\d+)?\] ?/, (rank) => ({ rank: Number(rank) })],
  [/^\[\d{4}-\d\d-\d\d [\d:.,]+((?: [A-Z_]+\d+)*)\] ?/, () => ({})],
  // kubectl logs --timestamps, a container's own log file, and --prefix.
  [/^\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+)(?: std(?:out|err) [FP])?() ?/, () => ({})],
  [/^\[pod\/([^/\]]+)\/[^\]]*\] ?/, (host) => ({ host, node: host })],
  // pdsh and Compose. A host has a digit in its name, where an exception's class seldom has.
  [/^((?=[\w.-]*\d)[a-z\d][a-z\d_.-]*)(?:: | +\| )/, (host) => ({ host, node: host })],
];
// A rank may begin to write after a progress bar, or in the middle of the line of another.
const GLOBAL_RANK = /(?=\[rank\d{1,6}\]:)/;
// Colour codes, and the holes that a shared file system leaves where two nodes wrote at once.
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is sought
const INVISIBLE = /\x1b\[[\d;?]*[A-Za-z]|\0/g;
// These differ between the lines of one writer, or stand only before the first line of a message.
const PASSING = /\[\d{4}-\d\d-\d\d [^\]]*\]|(?:\d{4}-)?\d\d-\d\d[T ][\d:.,]+/g;

/** The parts of a line, each with its writer. `known` is what the file's path says. */
export function utterancesOf(line: string, known: Speaker): Utterance[] {
  return line
    .replace(INVISIBLE, "")
    .split("\r")
    .filter((part, index) => part !== "" || index === 0)
    .flatMap((part) => {
      const outer = parsePrefixes(part, known);
      const [text = "", ...spliced] = outer.text.trimEnd().split(GLOBAL_RANK);
      const around = { node: outer.speaker.node, host: outer.speaker.host };
      return [{ ...outer, text }, ...spliced.map((inner) => parsePrefixes(inner, around))];
    });
}

export function hasPrefix(line: string): boolean {
  return PREFIXES.some(([pattern]) => pattern.test(line));
}

function parsePrefixes(line: string, known: Speaker): Utterance {
  let [speaker, text] = [known, line];
  // PyTorch's own prefix is the innermost.
  for (let isOuter = true; isOuter; ) {
    const [pattern, meaning] = PREFIXES.find(([candidate]) => candidate.test(text)) ?? [];
    const [whole, found = ""] = pattern?.exec(text) ?? [];
    if (whole === undefined || !meaning) break;
    const said = meaning(found);
    [speaker, text, isOuter] = [{ ...speaker, ...said }, text.slice(whole.length), !said.isPrefixed];
  }
  const prefixes = line.slice(0, line.length - text.length).replace(PASSING, "");
  return { speaker, text, voice: speaker.isPrefixed ? `rank ${speaker.rank}` : prefixes.trim() };
}

/** torchrun --log-dir writes RUN/attempt_0/LOCAL_RANK/stderr.log. Other digits in a path may be a job's or a node's. */
export function speakerOfPath(path: string): Speaker {
  const [, run, localRank] = /^(.*)\/attempt_\d+\/(\d{1,4})\/[^/]+$/.exec(path) ?? [];
  if (run !== undefined) return { node: run, localRank: Number(localRank) };
  const [, local, rank] = /(local|node)?[_-]?rank[_-]?(\d{1,6})(?!\d)[^/]*$/i.exec(path) ?? [];
  return { node: "", rank: rank === undefined || local ? undefined : Number(rank) };
}
