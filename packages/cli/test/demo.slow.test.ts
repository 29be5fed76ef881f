import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runDiag, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";

test("the demo answers with all five tools and no other program, links their pages, and can be run again", async () => {
  const out = join(scratchDir(), "my demo é");
  const demo = () => runDiag(["demo", "--out", out], { env: { PATH: "" } });
  const { exitCode, stdout, stderr } = await demo();
  expect([exitCode, stderr]).toEqual([0, ""]);
  expect([...new Set(stdout.match(/(?<=^\$ diag )\w+/gm))]).toEqual(["flight", "tensor", "att", "bench", "probe"]);
  expect(stdout).toMatch(/synthetic thread trace/);
  const pages = readFileSync(join(out, "index.html"), "utf8").match(/(?<=<a href=")[^"]+/g);
  expect(pages.filter((page) => !existsSync(join(out, page)))).toEqual([]);

  const notes = ["notes.txt", "flight/notes.txt", "probe-run/train/notes.txt"].map((name) => join(out, name));
  for (const path of notes) writeFileSync(path, "mine");
  expect((await demo()).exitCode).toBe(0);
  expect(notes.map((path) => readFileSync(path, "utf8"))).toEqual(["mine", "mine", "mine"]);

  writeFileSync(join(out, "flight.html"), "edited");
  expect((await demo()).stderr).toContain("flight.html: is in the way, and diag did not write it");
  expect(readFileSync(join(out, "flight.html"), "utf8")).toBe("edited");
});

test("the demo overwrites nothing of the user's", async () => {
  const out = scratchDir();
  mkdirSync(join(out, "bench"));
  expect(await runDiag(["demo", "--out", out])).toEqual({
    exitCode: 2,
    stdout: "",
    stderr: `diag: ${join(out, "bench")}: is in the demo's way. Choose another --out\n`,
  });
});
