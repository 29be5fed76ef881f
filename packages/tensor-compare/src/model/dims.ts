// The dims language says what a dumped tensor's dims mean and how ranks divide them:
//   s[cp:zigzag,sp] b (n*d)[tp] # ep:replicated dp:=attn_dp
// Source: https://github.com/sgl-project/sglang/tree/main/python/sglang/srt/debug_utils/comparator/dims_spec
import { DiagError } from "@diag/calls";

/** The axes that SGLang's comparator knows. An active one must be declared, or follow from those that are. */
export const CLASSIC_AXES: readonly string[] = [
  ...["tp", "cp", "ep", "sp", "dp", "etp", "edp"],
  ...["attn_tp", "attn_dp", "moe_ep", "moe_tp", "moe_dp", "recompute_pseudo"],
];
export const CONTEXT_AXES: readonly string[] = ["cp", "attn_cp", "dcp", "pcp"];
export const AXES: readonly string[] = [...CLASSIC_AXES, "attn_cp", "dcp", "pcp", "pp", "world"];

export interface Modifier {
  readonly axis: string;
  readonly ordering?: "zigzag" | "natural";
  readonly reduction?: "partial";
}

interface Dim {
  /** Several for a fused dim, outermost first. `["1"]` for a dim of size 1 that is to be dropped. */
  readonly names: readonly string[];
  /** The leftmost is the outermost split. */
  readonly modifiers: readonly Modifier[];
}

export interface DimsSpec {
  readonly dims: readonly Dim[];
  /** In alphabetical order. */
  readonly replicated: readonly string[];
  readonly dpAlias: string | undefined;
}

/** Each dim's names, once the ranks have been joined. */
export type DimNames = readonly (readonly string[])[];

const NAME = String.raw`[A-Za-z_][\p{L}\p{N}_]*`;
const DIM = new RegExp(String.raw`^(?:(${NAME})|\((${NAME}(?:\*${NAME})+)\))(?:\[([^\[\]]+)\])?$`, "u");
// Real dims take under 100 characters, and finding repeats is quadratic.
const MAX_LENGTH = 4096;

type Refuse = (cause: string) => DiagError;

// A run repeats a few strings thousands of times.
const parsed = new Map<string, DimsSpec>();
const MAX_REMEMBERED = 1024;

/** Throws `invalid_dims`. */
export function parseDims(text: string): DimsSpec {
  const spec = parsed.get(text) ?? parseAnew(text);
  if (parsed.size < MAX_REMEMBERED) parsed.set(text, spec);
  return spec;
}

function parseAnew(text: string): DimsSpec {
  const refuse: Refuse = (cause) => new DiagError("invalid_dims", `dims "${text.slice(0, 200)}": ${cause}`);
  if (text.length > MAX_LENGTH) throw refuse(`longer than ${MAX_LENGTH} characters`);
  const hash = text.includes("#") ? text.indexOf("#") : text.length;
  const dims = wordsOf(text.slice(0, hash)).map((word) => parseDim(word, refuse));
  if (dims.length === 0) throw refuse("no dim is named");
  const repeatedName = firstRepeat(dims.flatMap((dim) => dim.names).filter((name) => name !== "1"));
  if (repeatedName) throw refuse(`the name ${repeatedName} appears twice`);

  const declarations = wordsOf(text.slice(hash + 1));
  const aliases = declarations.flatMap((word) => /^dp:=(\w+)$/.exec(word)?.[1] ?? []);
  if (aliases.length > 1) throw refuse("dp:= appears twice");
  const replicated = declarations
    .filter((word) => word !== `dp:=${aliases[0]}`)
    .map((word) => {
      if (!word.endsWith(":replicated"))
        throw refuse(`after "#", expected AXIS:replicated or dp:=AXIS, found "${word}"`);
      return knownAxis(word.slice(0, -":replicated".length), refuse);
    });
  const sharded = new Set(dims.flatMap((dim) => dim.modifiers.map(({ axis }) => axis)));
  const twice = firstRepeat([...sharded, ...replicated]);
  if (twice) throw refuse(`${twice} is declared replicated twice, or both sharded and replicated`);
  return { dims, replicated: replicated.sort(), dpAlias: aliases[0] };
}

/** Where the tokens lie: the dim named `t`, else `s`. -1 if there is none. */
export function tokenAxisOf(names: DimNames | undefined): number {
  const flat = axisNamed(names, "t");
  return flat >= 0 ? flat : axisNamed(names, "s");
}

/** The dim that has this name and no other, or -1. */
export function axisNamed(names: DimNames | undefined, name: string): number {
  return names?.findIndex((group) => group.length === 1 && group[0] === name) ?? -1;
}

/** A dim's name in reports. */
export function dimLabel(names: readonly string[]): string {
  return names.join("___");
}

function parseDim(word: string, refuse: Refuse): Dim {
  if (word === "1") return { names: ["1"], modifiers: [] };
  const [, single, fused, list] = DIM.exec(word) ?? [];
  const names = (single ?? fused)?.split("*");
  if (!names) throw refuse(`"${word}" is no dim; write h, h[tp], (n*d)[tp] or 1, with no spaces inside`);
  const modifiers = list?.split(",").map((modifier) => parseModifier(modifier, names, refuse)) ?? [];
  const twice = firstRepeat(modifiers.map(({ axis }) => axis));
  if (twice) throw refuse(`${twice} appears twice in "${word}"`);
  return { names, modifiers };
}

function parseModifier(text: string, names: readonly string[], refuse: Refuse): Modifier {
  const [name = "", ...rest] = text.split(":");
  const axis = knownAxis(name, refuse);
  const qualifiers = rest.join(":").split("+").filter(Boolean);
  let modifier: Modifier = { axis };
  for (const qualifier of qualifiers) {
    if ((qualifier === "zigzag" || qualifier === "natural") && !modifier.ordering) {
      modifier = { ...modifier, ordering: qualifier };
    } else if (qualifier === "partial" && !modifier.reduction) modifier = { ...modifier, reduction: qualifier };
    else if (qualifier !== "sharded") throw refuse(`the qualifier "${qualifier}" is unknown, or one too many`);
  }
  // Pipelines divide layers and attention CP divides tokens. On any other dim they are likely a slip.
  const usualDims = axis === "pp" ? ["l", "layer", "layers"] : axis === "attn_cp" ? ["t", "s"] : undefined;
  if (usualDims && qualifiers.length === 0 && !names.some((dim) => usualDims.includes(dim))) {
    throw refuse(`${axis} divides a dim named ${usualDims.join(" or ")}; to divide another, write [${axis}:sharded]`);
  }
  return modifier;
}

function knownAxis(name: string, refuse: Refuse): string {
  if (AXES.includes(name)) return name;
  throw refuse(`"${name}" is no parallel axis; those are ${AXES.join(", ")}`);
}

function wordsOf(text: string): string[] {
  return text.split(/\s+/).filter(Boolean);
}

function firstRepeat(words: readonly string[]): string | undefined {
  return words.find((word, index) => words.indexOf(word) !== index);
}
