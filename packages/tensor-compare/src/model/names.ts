// What the usual names of tensors say about them.

/** A parameter, or its gradient. */
export function isParameter(name: string): boolean {
  return /(^|[._/])(weight|bias|kernel)s?$|^grad__param__/i.test(name);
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

const INDEX = /(?<=^|\.)(?<!(?:in|out)put\.)\d+(?=\.|$)|(?<=(?:layer|block|blk|stage)s?_?)\d+/gi;

/** `layers.3.mlp` is instance "3" of the template `layers.#.mlp`. */
export function templateOf(name: string): string {
  return name.replace(INDEX, "#");
}

export function indexesIn(name: string): string {
  return name.match(INDEX)?.join() ?? "";
}
