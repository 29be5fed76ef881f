// Hugging Face's models rotate the two halves of a head against each other. For some architectures llama.cpp rotates
// neighbours instead, so its converter reorders the rows of q and k.
// Source: https://github.com/ggml-org/llama.cpp/blob/master/convert_hf_to_gguf.py (`LlamaModel.permute` and its callers)

// Mistral and Mixtral are written as "llama".
const REORDERED = [
  "llama",
  "arctic",
  "baichuan",
  "deci",
  "granite",
  "granitehybrid",
  "granitemoe",
  "internlm2",
  "minicpm",
  "olmo",
  "xverse",
];

/** The number of heads of a tensor whose rows were reordered. */
export function interleavedHeads(name: string, metadata: ReadonlyMap<string, number | string>): number | undefined {
  const architecture = String(metadata.get("general.architecture"));
  const [, part] = /^blk\.\d+\.attn_([qk])\.(weight|bias)$/.exec(name) ?? [];
  if (!part || !REORDERED.includes(architecture)) return undefined;
  const heads = (key: string) => metadata.get(`${architecture}.attention.${key}`);
  return Number((part === "k" && heads("head_count_kv")) || heads("head_count")) || undefined;
}
