// The statements that take several lines. Each writer has at most one open, so the writers' lines may be mixed.
import type { Frame } from "../../model/dump.ts";
import type { Fact, Speaker } from "../../model/testimony.ts";
import { parseStacks } from "../stack-text.ts";
import { errorKindOf } from "./phrases.ts";

/** Reports a fact, with the line that shows it best, and with what the block knows of its subject. */
export type Say = (fact: Fact, text: string, line: number, about?: Partial<Speaker>) => void;

export interface Block {
  /** False if the line is not its own, which ends it. */
  take(text: string, line: number): boolean;
  end?(): void;
}

export interface BlockKind {
  readonly triggers: readonly string[];
  readonly opening: RegExp;
  /** The block is then offered the opening line too. */
  open(say: Say): Block;
}

const TRACEBACK_FRAME = /^[\s|]+File "(.*)", line (\d+), in (.*)$/;
const EXCEPTION = /^(?:\s*\| )?([A-Za-z_][\w.]*(?:: .*|:)?)$/;

const traceback: BlockKind = {
  triggers: ["Traceback (most"],
  opening: /Traceback \(most recent call last\):/,
  open(say) {
    let [frames, isOver]: [Frame[], boolean] = [[], false];
    return {
      take(text, line) {
        if (isOver) return false;
        const [, filename, number, name] = TRACEBACK_FRAME.exec(text) ?? [];
        if (filename !== undefined && name !== undefined) frames.unshift({ name, filename, line: Number(number) });
        const exception = frames.length > 0 ? EXCEPTION.exec(text)?.[1] : undefined;
        isOver = exception !== undefined;
        if (exception) say({ kind: "error", about: errorKindOf(exception), frames }, exception, line);
        return true;
      },
    };
  },
};

// Source: https://github.com/pytorch/pytorch/blob/main/torch/distributed/elastic/multiprocessing/errors/__init__.py
const launcherSummary: BlockKind = {
  triggers: ["Failures:", "Root Cause ("],
  opening: /^Failures:$|^Root Cause \(first observed failure\)/,
  open(say) {
    let [isRootCause, subject]: [boolean, Partial<Speaker>] = [false, {}];
    return {
      take(text, line) {
        isRootCause ||= text.startsWith("Root Cause");
        const [, field, value = ""] = /^\s*(host|rank|exitcode) *: (.*)/.exec(text) ?? [];
        const [first = 0, second] = Array.from(value.matchAll(/-?\d+/g), Number);
        if (field === "host") subject = { host: value.trim() };
        if (field === "rank") subject = { ...subject, rank: first, localRank: second };
        if (field === "exitcode" && subject.rank !== undefined)
          say(
            { kind: "exit", code: first, pid: second ?? 0, isRootCause },
            text.trim().replace(/\s+/g, " "),
            line,
            subject,
          );
        return !text.startsWith("====");
      },
    };
  },
};

const STACK_TITLE = /^Process (\d+): (.*)|^Timeout \(\d+:\d\d|^Fatal Python error/;
const STACK_LINE = /^(?:$|Python v|Current thread|Thread |Stack \(|\.\.\.| {2})/;
// `diag flight stacks` adds the first, and SGLang's schedulers have the second as their title.
const RANK_IN_TITLE = /\[rank (\d+)(?: on (\S+))?\]$|scheduler_TP(\d+)\s*$/;

const stacks: BlockKind = {
  triggers: ["Process ", "most recent call first", " (idle): ", " (active"],
  opening: /^Process \d+: |^(?:Current thread|Thread|Stack) .*\((?:most recent call first|idle|active)/,
  open(say) {
    const lines: [text: string, line: number][] = [];
    return {
      take(text, line) {
        const isOwn = lines.length === 0 || (STACK_LINE.test(text) && !STACK_TITLE.test(text));
        if (isOwn) lines.push([text, line]);
        return isOwn;
      },
      end() {
        const frames = parseStacks(lines.map(([text]) => text).join("\n")).main ?? [];
        const [, pid, title = ""] = STACK_TITLE.exec(lines[0]?.[0] ?? "") ?? [];
        const [, own, host, rank = own] = RANK_IN_TITLE.exec(title) ?? [];
        const [innermost] = frames;
        const [text, line] =
          lines.findLast(
            ([one]) => innermost && one.includes(innermost.name) && one.includes(String(innermost.line)),
          ) ?? [];
        const about = rank === undefined ? {} : { rank: Number(rank), host };
        if (text && line) say({ kind: "stack", frames, pid: pid ? Number(pid) : undefined }, text.trim(), line, about);
      },
    };
  },
};

// `ncclras` as text. It lists only the small sets of ranks, which may be those that are ahead.
// Source: https://docs.nvidia.com/deeplearning/nccl/user-guide/docs/troubleshooting/ras.html
const RAS_SET = /^ {2}(?:(\d+) ranks have|Rank \d+ has) (?:launched up to operation (\d+)|not launched any)/;
const RAS_RANK = /^ {2,}Rank (\d+) .*?-- GPU \d+ managed by process (\d+) on node (\S+)/;

const rasBlock: BlockKind = {
  triggers: [") MISMATCH", ") INCOMPLETE"],
  opening: /^#\d+-\d+ \((\w+)\) (?:MISMATCH|INCOMPLETE)/,
  open(say) {
    let [title, size, launched, most] = ["", 0, Number.NaN, 0];
    let listed: { launched: number; text: string; line: number }[] = [];
    const flush = (): void => {
      for (const { text, line, ...one } of listed) {
        const [, groupRank, pid, host] = RAS_RANK.exec(text) ?? [];
        const standing = title.includes("INCOMPLETE") ? "missing" : one.launched < most ? "behind" : "level";
        const communicator = /\((\w+)\)/.exec(title)?.[1] ?? "";
        say(
          { kind: "launches", communicator, size, groupRank: Number(groupRank), process: `${host} ${pid}`, standing },
          text.trim(),
          line,
          { host },
        );
      }
      [listed, size, launched, most] = [[], 0, Number.NaN, 0];
    };
    return {
      take(text, line) {
        if (title !== "" && text !== "" && !text.startsWith("  ")) return false;
        title ||= text;
        if (text.includes("Communicator ranks have different")) flush();
        const [set, ranks = 1, operation = 0] = RAS_SET.exec(text) ?? [];
        if (set) [size, launched, most] = [size + Number(ranks), Number(operation), Math.max(most, Number(operation))];
        if (RAS_RANK.test(text)) listed.push({ launched, text, line });
        return true;
      },
      end: flush,
    };
  },
};

export const BLOCK_KINDS: readonly BlockKind[] = [traceback, launcherSummary, stacks, rasBlock];
