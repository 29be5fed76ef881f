// What the usual names of tensors say about them.

/** A parameter, or its gradient. A module's `input.position_bias` is none. */
export function isParameter(name: string): boolean {
  return (
    /(^|[._/])(weight|bias|kernel)s?$|^grad__param__/i.test(name) && !/\b(in|out)put\.\w+_(weight|bias)s?$/.test(name)
  );
}

/** The module whose input or output this is, as the dumper names them. The root module is "". */
export function modulePathOf(name: string): { readonly path: string; readonly isInput: boolean } | undefined {
  const [, path = "", role] = /^(?:(.*)\.)?(input|output)(?:\.(?!weight$|bias$)\w+)*$/.exec(name) ?? [];
  return role === undefined || isParameter(name) ? undefined : { path, isInput: role === "input" };
}

/** Scores over a vocabulary, in the last dim. */
export function isOverVocabulary(name: string): boolean {
  const named = /logits|log_?probs?|(lm_head|unembed\w*)(\.output)?$/i.test(name);
  return named && !isParameter(name) && !/router|gate|attn|attention|^grad__|\.input\b/i.test(name);
}

/** The gradient's prefix, if any. */
export function passOf(name: string): string {
  return /^grad__(param__)?/.exec(name)?.[0] ?? "";
}

/** A module that returns a tuple gives first what it would otherwise give alone. */
export function withoutFirstPlace(name: string): string {
  return name.replace(/\boutput\.0$/, "output");
}

/** What scores or picks the experts, as against a gated layer's `gate_proj`. */
export function isRouter(name: string): boolean {
  return /rout(er|ing)|\bgat(e|ing)\b|gat(e|ing)_(logits|scores)/i.test(name) && !/^grad__|\.input\b/.test(name);
}

// The first number counts the layers. A later one counts only behind a plural, as in `experts.5`: in `mlp.2` it is a name.
const INDEX =
  /(?<=^|\.)(?<!(?:in|out)put\.)(?<!(?:^|\.)\d+\.(?:.*[^s]\.)?)\d+(?=\.|$)|(?<=(?:layer|block|blk|stage)s?_?)\d+/gi;

/** `layers.3.mlp` is instance "3" of the template `layers.#.mlp`. */
export function templateOf(name: string): string {
  return name.replace(INDEX, "#");
}

export function indexesIn(name: string): string {
  return name.match(INDEX)?.join() ?? "";
}
