import { execFileSync } from "node:child_process";
import { cpSync, existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { createProgram, loadTools } from "../packages/cli/src/program.ts";
import { runDiag, scratchDir } from "../packages/testing/src/index.ts";
import { ROOT, TOOL_OF } from "./workspace.ts";

const PAGES = globSync(["*.md", "docs/*.md", "packages/*/README.md"], { cwd: ROOT }).sort();
const read = (page) => readFileSync(join(ROOT, page), "utf8");
const blocks = (page, language) =>
  [...read(page).matchAll(/^```(\w*)\n([\s\S]*?)^```/gm)]
    .filter(([, one]) => one === language)
    .map(([, , code]) => code);
const prose = (page) => read(page).replace(/^```[\s\S]*?^```/gm, "");

const anchors = (page) =>
  [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.each(PAGES)("the links of %s lead somewhere", (page) => {
  const broken = [...prose(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(ROOT, target)) || (anchor !== undefined && !anchors(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

/** The arguments of a line that starts with `diag`, as a shell would split them, up to any pipe. Variables hold 1. */
function argumentsOf(line) {
  const [command] = /^(?:"(?:\\.|[^"])*"|'[^']*'|[^|>&;#])*/.exec(line);
  const script = `set -f; diag() { printf '%s\\0' "$@"; }; ${command.replace(/\$[\w(]+/g, "1")}`;
  return execFileSync("sh", ["-c", script], { encoding: "utf8" }).split("\0").slice(0, -1);
}

/** The whole CLI, in which no command does anything. */
async function idleProgram() {
  const program = createProgram({});
  await loadTools(program, Object.values(TOOL_OF), {});
  const all = (command) => [command, ...command.commands.flatMap(all)];
  for (const command of all(program)) {
    command.configureOutput({ writeOut() {}, writeErr() {}, outputError() {} });
    if (command.commands.length === 0) command.action(() => {});
  }
  return { program, commands: all(program) };
}

async function complaintsAbout(text) {
  const complaints = [];
  for (const [, line] of text.replaceAll("\\\n", " ").matchAll(/^\s*(?:\$ )?(diag [a-z]+(?: .*)?)$/gm)) {
    const { program } = await idleProgram();
    await program.parseAsync(argumentsOf(line), { from: "user" }).catch((error) => {
      if (error.exitCode !== 0) complaints.push(`${line}: ${error.message}`);
    });
  }
  return complaints;
}

describe("the CLI accepts every command", () => {
  test("but not one with a flag that it lacks", async () => {
    expect(await complaintsAbout("diag flight analyze dumps --htm a.html")).toHaveLength(1);
  });

  test.each(PAGES)("in %s", async (page) => {
    expect(await complaintsAbout([...blocks(page, "sh"), ...blocks(page, "console")].join("\n"))).toEqual([]);
  });

  test("in the examples of its own help", async () => {
    let help = "";
    for (const command of (await idleProgram()).commands) {
      command.configureOutput({ writeOut: (part) => (help += /^\nExamples:/.test(part) ? part : "") }).outputHelp();
    }
    expect(help).toContain("diag probe view");
    expect(await complaintsAbout(help)).toEqual([]);
  });
});

test.each(PAGES.flatMap((page) => blocks(page, "console").map((block) => [page, block])))(
  "%s shows what its command prints on the demo's files",
  async (_, block) => {
    const [, line, shown] = /^\$ (diag .*)\n([\s\S]*)/.exec(block);
    const cwd = scratchDir();
    cpSync(join(ROOT, "packages/cli/assets/demo"), cwd, { recursive: true });
    const { stdout } = await runDiag(argumentsOf(line), { cwd });
    // Measured times differ from run to run, so there only the table's heading is compared.
    if (line.startsWith("diag bench"))
      expect(stdout.replace(/ +/g, " ")).toContain(/^Name.*/m.exec(shown)[0].replace(/ +/g, " "));
    else expect(stdout.slice(0, shown.length)).toBe(shown);
  },
);
