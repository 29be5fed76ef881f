import { type DiagError, isDiagError } from "@diag/calls";
import type { Source } from "@diag/io";
import {
  childName,
  childrenOf,
  holdsTensor,
  isSaved,
  openTensorFile,
  type SavedValue,
  type TensorFile,
} from "@diag/tensor-files";
import { type Meta, NO_META, type Payload } from "../model/run.ts";
import { readPayload } from "./payload.ts";

/** One value of a file that holds many. The key is empty where the file holds just that value. */
export interface Keyed {
  readonly key: string;
  /** The rank that saved it, if it is a shard of a DTensor. */
  readonly shardRank?: number | undefined;
  load(): Payload;
}

export interface KeyedFile {
  readonly items: readonly Keyed[];
  /** Whether the keys are in the order of saving. */
  readonly ordered: boolean;
  /** Set if the file cannot be read. It then has one item, which throws this. */
  readonly damage?: DiagError;
}

/** Lists the values in files of many, and closes those files again once they have been used. */
export class KeyedFiles {
  private used = new Set<TensorFile>();
  private usedBefore = new Set<TensorFile>();

  open(source: Source, fallbackMeta = NO_META): KeyedFile {
    let file: TensorFile;
    try {
      file = openTensorFile(source);
    } catch (damage) {
      if (!isDiagError(damage)) throw damage;
      return { items: [failing("", damage)], ordered: true, damage };
    }
    file.close();
    const { value, meta }: { value: SavedValue; meta: Meta } = isDump(file.value)
      ? readPayload(file.value)
      : { value: file.value, meta: fallbackMeta };
    const items = flatten(value, "").map(([key, item]) => ({
      key,
      shardRank: isSaved(item, "tensor") ? item.shard?.worldRank : undefined,
      load: (): Payload => {
        this.used.add(file);
        return { value: item, meta };
      },
    }));
    const isModelOutput = items.some(({ key }) => /(^|\.)hidden_states\.1$/.test(key));
    if (isModelOutput) items.sort((a, b) => depthOf(a.key) - depthOf(b.key));
    return { items, ordered: isModelOutput || (file.format !== "safetensors" && file.format !== "gguf") };
  }

  /** A file stays open while one tensor after another comes from it, since a gzipped one is unpacked at each opening. */
  readonly release = (): void => {
    if (this.used.size === 0) return;
    for (const file of this.usedBefore) if (!this.used.has(file)) file.close();
    for (const file of this.used) file.release();
    [this.usedBefore, this.used] = [this.used, new Set()];
  };

  readonly close = (): void => {
    for (const file of [...this.usedBefore, ...this.used]) file.close();
  };
}

/** A Hugging Face model returns its logits first. `hidden_states.N` is what enters layer N. */
function depthOf(key: string): number {
  const [, field, layer] = /(hidden_states|attentions|past_key_values)\.(?:\D*\.)?(\d+)/.exec(key) ?? [];
  const decoding = key.includes("encoder_") ? 0 : 1e4;
  if (field) return decoding + Number(layer) + (field === "hidden_states" ? 0 : field === "attentions" ? 0.6 : 0.3);
  return /input|mask|pixel|label/.test(key) ? -1 : decoding + (key.endsWith("loss") ? 9001 : 9000);
}

export function failing(key: string, error: DiagError): Keyed {
  return {
    key,
    load() {
      throw error;
    },
  };
}

function isDump(saved: SavedValue): boolean {
  return isSaved(saved, "dict") && saved.entries.size === 2 && saved.entries.has("value") && saved.entries.has("meta");
}

/** Opens the top dict, and every container that has a tensor inside. Other values stay whole. */
export function flatten(value: SavedValue, key: string): [key: string, value: SavedValue][] {
  if (isSaved(value, "tensor") && value.attributes) {
    return [[key, value], ...[...value.attributes].flatMap(([name, child]) => flatten(child, childName(key, name)))];
  }
  const opens = (key === "" && isSaved(value, "dict")) || childrenOf(value).some(([, child]) => holdsTensor(child));
  return opens ? childrenOf(value).flatMap(([name, child]) => flatten(child, childName(key, name))) : [[key, value]];
}
