import type { TaskOptions } from "@diag/calls";
import { entryAt, type Folder, glimpseOf, type Input, withArchives } from "@diag/io";
import { shellWords } from "@diag/terminal";
import { CONTENTS, type Content, FIRST_SIDE, givenOf, unknownContent } from "../src/recognise/contents.ts";
import { readsWhole, sniff } from "../src/recognise/sniff.ts";
import type { Job, Reply } from "../src/web/messages.ts";
import { COMMANDS } from "./commands.ts";
import { folderOf } from "./file-inputs.ts";

/** What `diag PATH...` would say of the files. */
export async function answer({ files, what }: Job, task: TaskOptions): Promise<Reply> {
  const all = folderOf(files);
  const dropped = [...new Set(files.map(({ path }) => path.replace(/\/.*/s, "")))].map(
    (name) => entryAt(all, name) as Input,
  );
  return withArchives(dropped, { ...task, readsWhole }, async (every): Promise<Reply> => {
    const opened = every.filter((input) => !what || sniff(input).some((content) => content.what === what));
    const sniffed = opened.map(sniff);
    const found = CONTENTS.filter(
      (content) => (what ?? content.what) === content.what && sniffed.flat().includes(content),
    );
    if (found.length > 1) return { kind: "choice", options: found.map((content) => content.what) };
    // Any text may be a job's log, and flight says what it lacks.
    if (found.length === 0 && opened.every((input) => glimpseOf(input).text.includes("\0")))
      return { kind: "failure", message: `${unknownContent(opened[0]?.path ?? "")}.` };
    const [content = CONTENTS.find(({ tool }) => tool === "flight") as Content] = found;
    const areLoose = opened.length > 1 && opened.every((input) => input.kind === "file" && dropped.includes(input));
    const areSides = opened.length === 2 && sniffed.every((own) => own.includes(content)) && content.tool !== "att";
    const inputs = areLoose && !areSides && content.tool !== "flight" ? [all] : inOrder(opened);
    return run(content, inputs, all, task);
  });
}

function inOrder(inputs: readonly Input[]): Input[] {
  const isFirst = ({ name }: Input): number => Number(inputs.length === 2 && FIRST_SIDE.test(name));
  return inputs.toSorted((a, b) => isFirst(b) - isFirst(a));
}

async function run(content: Content, inputs: readonly Input[], all: Folder, task: TaskOptions): Promise<Reply> {
  const paths = inputs.map(({ path }) => path || ".");
  const { args, lacks } = content.choose(givenOf(paths, inputs));
  const command = `diag ${shellWords(args.slice(0, 8))}${args.length > 8 ? " …" : ""}`;
  if (lacks === "TARGET") return { kind: "half", message: `${paths[0]} is the baseline. Now give the target.` };
  // The command may name a folder inside an input, or the one around it.
  const inputAt = (path: string): Input => {
    const [first] = inputs;
    const inside = first?.kind === "folder" ? first.get(path.replace(/.*\//s, "")) : undefined;
    return inputs[paths.indexOf(path)] ?? (inside?.kind === "folder" ? inside : all);
  };
  const [first, ...others] = args.slice(2).map(inputAt);
  const act = COMMANDS[args.slice(0, 2).join(" ")];
  if (!act || !first) return { kind: "failure", message: `This needs the command line: ${command} ${lacks ?? ""}` };
  return { kind: "report", command, ...(await act([first, ...others], task)) };
}
