import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { readTokenizer } from "../src/read/tokenizer.ts";

test.each([
  ["ByteLevel", { a: 0, ĠcafÃ: 1, "©Ċ": 2 }, "a café\n<end>"],
  [
    "Metaspace",
    [
      ["▁a", 0],
      ["▁caf", 0],
      ["<0x21>", 0],
    ],
    "a caf!<end>",
  ],
  ["WordPiece", { a: 0, caf: 1, "##e": 2 }, "a cafe<end>"],
])("a %s tokenizer turns ids back into text", async (type, vocab, text) => {
  const folder = scratchDir();
  const tokenizer = { added_tokens: [{ id: 9, content: "<end>" }], decoder: { type }, model: { vocab } };
  writeFileSync(join(folder, "tokenizer.json"), JSON.stringify(tokenizer));
  expect((await readTokenizer(folder))([0, 1, 2, 9])).toBe(text);
});

test("a tokenizer that cannot be read costs only the text", async () => {
  expect(await readTokenizer(scratchDir())).toBeUndefined();
});
