// Turns token ids back into text with a Hugging Face tokenizer.json. Decoding needs only the vocabulary.
// Source: https://github.com/huggingface/tokenizers/tree/main/tokenizers/src/decoders
import { isDiagError } from "@diag/calls";
import { concatBytes, fileAt, type Input, jsonOf } from "@diag/io";
import * as z from "zod";
import type { Decode } from "../model/run.ts";

const tokenizerSchema = z.object({
  added_tokens: z.array(z.object({ id: z.number(), content: z.string() })).default([]),
  decoder: z.unknown(),
  model: z.object({
    vocab: z.union([z.record(z.string(), z.number()), z.array(z.tuple([z.string(), z.number()]))]),
  }),
});

const utf8 = (text: string): Uint8Array => new TextEncoder().encode(text);

/** `undefined` if `input`, a tokenizer.json or its folder, cannot be read: the text is only a courtesy. */
export function readTokenizer(input: Input): Decode | undefined {
  let tokenizer: z.infer<typeof tokenizerSchema>;
  try {
    tokenizer = jsonOf(input.kind === "file" ? input : fileAt(input, "tokenizer.json"), tokenizerSchema);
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
  const added = new Map(tokenizer.added_tokens.map(({ id, content }) => [id, utf8(content)]));
  const decoder = JSON.stringify(tokenizer.decoder ?? null);
  const toBytes = decoder.includes('"ByteLevel"')
    ? byteLevelBytes
    : /"WordPiece"|^null$/.test(decoder)
      ? wordBytes
      : sentencePieceBytes;
  return (ids) => {
    const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(
      concatBytes(ids.map((id) => added.get(id) ?? toBytes(pieces.get(id) ?? ""))),
    );
    return toBytes === byteLevelBytes ? text : text.replace(/^ /, "");
  };
}

// GPT-2 spells printable bytes as themselves, and the others, in order, as the characters from U+0100 on.
const UNPRINTABLE_BYTES = Array.from({ length: 256 }, (_, byte) => byte).filter(
  (byte) => byte <= 32 || (byte >= 127 && byte <= 160) || byte === 173,
);

function byteLevelBytes(piece: string): Uint8Array {
  return Uint8Array.from(
    [...piece].map((character) => UNPRINTABLE_BYTES[character.charCodeAt(0) - 256] ?? character.charCodeAt(0)),
  );
}

function sentencePieceBytes(piece: string): Uint8Array {
  const hex = /^<0x([\dA-F]{2})>$/.exec(piece)?.[1];
  return hex ? Uint8Array.of(Number.parseInt(hex, 16)) : utf8(piece.replaceAll("▁", " "));
}

function wordBytes(piece: string): Uint8Array {
  return utf8(piece.startsWith("##") ? piece.slice(2) : ` ${piece}`);
}
