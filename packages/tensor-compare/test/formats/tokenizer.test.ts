import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { diskFolder } from "@diag/io/node";
import { scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { readTokenizer } from "../../src/formats/tokenizer.ts";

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
])("a %s tokenizer turns ids back into text", (type, vocab, text) => {
  const folder = scratchDir();
  const tokenizer = { added_tokens: [{ id: 9, content: "<end>" }], decoder: { type }, model: { vocab } };
  writeFileSync(join(folder, "tokenizer.json"), JSON.stringify(tokenizer));
  expect(readTokenizer(diskFolder(folder))([0, 1, 2, 9])).toBe(text);
});

test("a tokenizer that cannot be read costs only the text", () => {
  expect(readTokenizer(diskFolder(scratchDir()))).toBeUndefined();
});
