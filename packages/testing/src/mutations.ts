import * as fc from "fast-check";

const TOKEN = /"[^"]*"|[\w.+-]+|[^\w]/g;
const ODD_TOKENS = [
  "",
  "0",
  "-1",
  "1e308",
  "1e-320",
  "4294967296",
  "null",
  "[]",
  "{}",
  '""',
  '"__proto__"',
  "true",
  "\n",
  ";",
];

/** `text` with a token or two replaced, which leaves much JSON valid and so reaches past the parser. */
export function mutatedTokens(text: string): fc.Arbitrary<string> {
  const tokens = text.match(TOKEN) ?? [""];
  const edit = fc.tuple(
    fc.nat(tokens.length - 1),
    fc.oneof(fc.constantFrom(...ODD_TOKENS), fc.constantFrom(...tokens)),
  );
  return fc.array(edit, { minLength: 1, maxLength: 2 }).map((edits) => {
    const replaced = new Map(edits);
    return tokens.map((token, index) => replaced.get(index) ?? token).join("");
  });
}

/** `bytes` with a few of them overwritten, and sometimes cut short. */
export function mutatedBytes(bytes: Uint8Array): fc.Arbitrary<Uint8Array> {
  const edit = fc.tuple(fc.nat(bytes.length - 1), fc.oneof(fc.nat(255), fc.constantFrom(0, 0x7f, 0x80, 0xff)));
  const end = fc.option(fc.nat(bytes.length), { nil: undefined, freq: 2 });
  return fc.tuple(fc.array(edit, { minLength: 1, maxLength: 4 }), end).map(([edits, cut]) => {
    const copy = Uint8Array.from(bytes);
    for (const [index, value] of edits) copy[index] = value;
    return copy.subarray(0, cut);
  });
}
