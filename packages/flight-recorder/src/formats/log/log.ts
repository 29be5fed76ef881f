import { isDiagError, type TaskOptions } from "@diag/calls";
import type { Source } from "@diag/io";
import { shorten } from "@diag/terminal";
import { MAX_WORLD_SIZE } from "../../model/evidence.ts";
import type { LogFile, Speaker, Statement } from "../../model/testimony.ts";
import { BLOCK_KINDS, type Block, type Say } from "./blocks.ts";
import { type LineReader, scanLines } from "./lines.ts";
import type { LogFormat } from "./log-format.ts";
import { PHRASES, timeIn } from "./phrases.ts";
import { speakerOfPath, type Utterance, utterancesOf } from "./speaker.ts";

// Twenty for each rank of the largest jobs. The newest are kept, since the latest attempt is judged.
const MAX_STATEMENTS = 200_000;
// A writer that says nothing for this many lines has been cut off, and no longer keeps its block open.
const MAX_BLOCK_GAP = 5000;
const MAX_BLOCK_LINES = 20_000;
const MAX_QUOTE_LENGTH = 240;

const SURE_SIGN =
  /Watchdog caught|\[rank\d+\]: Traceback|closing signal SIG|^Process \d+: .*\r?\nPython v|\(most recent call first\)|\) (MISMATCH|INCOMPLETE)/m;
const LOG_NAME = /\.(log|out|err|txt|[oe]\d+)(\.\d+)?$|^(std(out|err)|output|log)$/i;

export const LOG: LogFormat = {
  name: "a job's log, its stacks, or the text of `ncclras`",
  recognise: ({ text }) => SURE_SIGN.test(text),
  mayBe: (glimpse, isNamed) => LOG_NAME.test(glimpse.name) || (isNamed && !glimpse.text.includes("\0")),
  read: readLog,
};

async function readLog(source: Source, task: TaskOptions): Promise<LogFile> {
  const reader = new StatementReader(source.path);
  let [extent, damage] = [{ lineCount: 0, endsMidLine: false }, undefined as string | undefined];
  try {
    extent = await scanLines(source, reader, task);
  } catch (error) {
    if (!isDiagError(error)) throw error;
    damage = error.message;
  }
  const { statements, isCapped } = reader.finish();
  if (isCapped) damage ??= `${source.path}: only its last ${statements.length} errors and stacks were kept`;
  return { path: source.path, modifiedMs: source.stat().modifiedMs, ...extent, statements, damage };
}

class StatementReader implements LineReader {
  readonly triggers = [...PHRASES, ...BLOCK_KINDS].flatMap(({ triggers }) => triggers);
  private readonly path: string;
  private readonly known: Speaker;
  private readonly open = new Map<string, { block: Block; firstLine: number; lastLine: number }>();
  private statements: Statement[] = [];
  private isCapped = false;

  constructor(path: string) {
    this.path = path;
    this.known = speakerOfPath(path.replace(/\.gz$/, ""));
  }

  get wantsEveryLine(): boolean {
    return this.open.size > 0;
  }

  read(text: string, line: number): void {
    for (const utterance of utterancesOf(text, this.known)) this.hear(utterance, line);
    if (line % MAX_BLOCK_GAP !== 0) return;
    for (const [voice, { firstLine, lastLine }] of this.open) {
      if (line - lastLine > MAX_BLOCK_GAP || line - firstLine > MAX_BLOCK_LINES * this.open.size) this.close(voice);
    }
  }

  finish(): { statements: Statement[]; isCapped: boolean } {
    for (const voice of this.open.keys()) this.close(voice);
    return { statements: this.statements.sort((a, b) => a.quote.line - b.quote.line), isCapped: this.isCapped };
  }

  private hear({ speaker, voice, text }: Utterance, line: number): void {
    const say: Say = (fact, quoted, at, about) => {
      const who = { ...speaker, ...about };
      if ((who.rank ?? 0) >= MAX_WORLD_SIZE) return;
      // A slice would keep the whole megabyte that it was cut from.
      const quote = {
        path: this.path,
        line: at,
        text: [...shorten(quoted.replace(/^\[[EWI][^\]]*\] +/, "").trim(), MAX_QUOTE_LENGTH)].join(""),
      };
      this.statements.push({ ...fact, speaker: who, quote, atMs: timeIn(quoted) });
      if (this.statements.length <= MAX_STATEMENTS) return;
      [this.statements, this.isCapped] = [this.statements.slice(MAX_STATEMENTS / 2), true];
    };
    for (const { pattern, fact, about } of PHRASES) {
      const found = pattern.exec(text);
      const said = found && fact(found.slice(1), text);
      if (said) say(said, text, line, about?.(found.slice(1)));
    }
    const current = this.open.get(voice);
    if (current?.block.take(text, line)) {
      current.lastLine = line;
      return;
    }
    this.close(voice);
    const block = BLOCK_KINDS.find(({ opening }) => opening.test(text))?.open(say);
    block?.take(text, line);
    if (block) this.open.set(voice, { block, firstLine: line, lastLine: line });
  }

  private close(voice: string): void {
    this.open.get(voice)?.block.end?.();
    this.open.delete(voice);
  }
}
