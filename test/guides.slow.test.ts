import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { describeWith, diagCommand, programPath, scratchDir } from "../packages/testing/src/index.ts";
import { ROOT, TOOL_OF } from "./workspace.ts";

const NEXT_BLOCK = "--- next block ---";

/** The `sh` blocks of a guide's walk-through, each with the `text` block that follows it, if any. */
function stepsOf(tool) {
  const [walk] = /^## From a [\s\S]*?(?=^## )/m.exec(readFileSync(join(ROOT, "docs", `${tool}.md`), "utf8"));
  const blocks = walk.matchAll(/^```sh\n([\s\S]*?)^```\n(?:\n```text\n([\s\S]*?)^```)?/gm);
  return [...blocks].map(([, commands, shown]) => ({ commands, shown }));
}

/** In a guide, … stands for any text. */
const patternOf = (shown) => new RegExp(RegExp.escape(shown).replace(/(\\n)?…(\\n)?/g, "[^]*"), "m");

describeWith(["torch", "git"], "pasted into a shell", () => {
  test.each(Object.values(TOOL_OF))(
    "the guide to %s prints what it shows",
    async (tool) => {
      const [cwd, home] = [scratchDir(), scratchDir()];
      const diag = diagCommand().map((word) => `"${word}"`);
      writeFileSync(join(home, "diag"), `#!/bin/sh\nexec ${diag.join(" ")} "$@"\n`, { mode: 0o755 });
      writeFileSync(join(home, ".gitconfig"), "[user]\nname = diag\nemail = diag@example.com\n");
      const PATH = [home, dirname(programPath("torch")), process.env.PATH].join(delimiter);
      const steps = stepsOf(tool);
      const script = steps.map(({ commands }) => `${commands}echo "exit $?"; echo "${NEXT_BLOCK}"\n`).join("");
      const env = { ...process.env, PATH, HOME: home, XDG_CACHE_HOME: join(home, "cache") };
      const { stdout } = await promisify(execFile)("bash", ["-c", `exec 2>&1\n${script}`], { cwd, env });

      const printed = stdout.split(`${NEXT_BLOCK}\n`);
      expect(steps.filter(({ shown }) => shown).length).toBeGreaterThan(1);
      for (const [index, { shown }] of steps.entries()) {
        expect(printed[index]).toMatch(index === steps.length - 1 ? /exit 0\n$/ : /exit [01]\n$/);
        if (shown) expect(printed[index]).toMatch(patternOf(shown));
      }
    },
    300_000,
  );
});
