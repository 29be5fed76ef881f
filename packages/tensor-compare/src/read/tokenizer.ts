// Turns token ids back into text with a Hugging Face tokenizer.json. Decoding needs only the vocabulary.
import { join } from "node:path";
import { isDiagError } from "@diag/calls";
import { readJson } from "@diag/io/node";
import * as z from "zod";

const tokenizerSchema = z.object({
  added_tokens: z.array(z.object({ id: z.number(), content: z.string() })).default([]),
  decoder: z.unknown(),
  model: z.object({
    vocab: z.union([z.record(z.string(), z.number()), z.array(z.tuple([z.string(), z.number()]))]),
  }),
});

export type Decode = (ids: readonly number[]) => string;

/** `undefined` if `path`, a tokenizer.json or its folder, cannot be read: the text is only a courtesy. */
export async function readTokenizer(path: string): Promise<Decode | undefined> {
  let tokenizer: z.infer<typeof tokenizerSchema>;
  try {
    tokenizer = await readJson(path.endsWith(".json") ? path : join(path, "tokenizer.json"), tokenizerSchema);
  } catch (error) {
    if (isDiagError(error)) return undefined;
    throw error;
  }
  const { vocab } = tokenizer.model;
  const pieces = new Map(
    Array.isArray(vocab)
      ? vocab.map(([piece], id) => [id, piece])
      : Object.entries(vocab).map(([piece, id]) => [id, piece]),
  );
  const added = new Map(tokenizer.added_tokens.map(({ id, content }) => [id, Buffer.from(content)]));
  const decoder = JSON.stringify(tokenizer.decoder ?? null);
  const toBytes = decoder.includes('"ByteLevel"')
    ? byteLevelBytes
    : /"WordPiece"|^null$/.test(decoder)
      ? wordBytes
      : sentencePieceBytes;
  return (ids) => {
    const text = Buffer.concat(ids.map((id) => added.get(id) ?? toBytes(pieces.get(id) ?? ""))).toString("utf8");
    return toBytes === byteLevelBytes ? text : text.replace(/^ /, "");
  };
}

// GPT-2 spells printable bytes as themselves, and the others, in order, as the characters from U+0100 on.
const UNPRINTABLE_BYTES = Array.from({ length: 256 }, (_, byte) => byte).filter(
  (byte) => byte <= 32 || (byte >= 127 && byte <= 160) || byte === 173,
);

function byteLevelBytes(piece: string): Buffer {
  return Buffer.from(
    [...piece].map((character) => UNPRINTABLE_BYTES[character.charCodeAt(0) - 256] ?? character.charCodeAt(0)),
  );
}

function sentencePieceBytes(piece: string): Buffer {
  const hex = /^<0x([\dA-F]{2})>$/.exec(piece)?.[1];
  return hex ? Buffer.from(hex, "hex") : Buffer.from(piece.replaceAll("▁", " "));
}

function wordBytes(piece: string): Buffer {
  return Buffer.from(piece.startsWith("##") ? piece.slice(2) : ` ${piece}`);
}
