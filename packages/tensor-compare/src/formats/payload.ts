// A dump is `{"value": anything, "meta": {...}}`. The meta holds the dims, and one block per framework that gives
// the process's place on each parallel axis, as `<axis>_rank` and `<axis>_size`.
// Source: https://github.com/sgl-project/sglang/blob/main/python/sglang/srt/debug_utils/dumper.py
import { isSaved, type SavedEntries, type SavedValue } from "@diag/tensor-files";
import { AXES } from "../model/dims.ts";
import { repr } from "../model/python-repr.ts";
import { type AxisPlace, type Meta, NO_META, type Payload } from "../model/run.ts";

const FRAMEWORKS = ["sglang", "megatron", "vllm"];
const AXES_BY_SIZE_KEY: ReadonlyMap<SavedValue, string> = new Map(AXES.map((axis) => [`${axis}_size`, axis]));

/** Anything but a dict with a `value` key is itself the value. */
export function readPayload(saved: SavedValue): Payload {
  if (!isSaved(saved, "dict") || !saved.entries.has("value")) return { value: saved, meta: NO_META };
  const meta = saved.entries.get("meta");
  return { value: saved.entries.get("value") ?? null, meta: isSaved(meta, "dict") ? readMeta(meta.entries) : NO_META };
}

function readMeta(meta: SavedEntries): Meta {
  const blocks = FRAMEWORKS.flatMap((framework) => {
    const block = meta.get(`${framework}_parallel_info`);
    return isSaved(block, "dict") && isUsable(block.entries) ? [{ framework, entries: block.entries }] : [];
  });
  const [block] = blocks;
  let fault =
    blocks.length > 1 ? `it has parallel info of ${blocks.map(({ framework }) => framework).join(" and ")}` : undefined;
  const axes = new Map<string, AxisPlace>();
  // The block comes last, since it overrides the top level.
  for (const entries of block ? [meta, block.entries] : [meta]) {
    entries.forEach((size, key) => {
      const axis = typeof size === "number" ? AXES_BY_SIZE_KEY.get(key) : undefined;
      if (axis === undefined || typeof size !== "number") return;
      const rank = size > 1 ? (entries.get(`${axis}_rank`) ?? null) : 0;
      if (size <= 1) axes.delete(axis);
      else if (typeof rank === "number" && rank >= 0 && rank < size) axes.set(axis, { rank, size });
      else fault = `its ${axis}_rank is ${repr(rank)}, with a ${axis}_size of ${size}`;
    });
  }
  const text = (key: string): string | undefined => {
    const value = meta.get(key);
    return typeof value === "string" ? value : undefined;
  };
  return {
    dims: text("dims"),
    axes,
    framework: block?.framework,
    tokenizerPath: text("tokenizer_path"),
    fault,
    describePlaces: () => block && describePlaces(block.entries),
  };
}

/** The dumper records a failure to get the parallel state under a key that ends in `_error`. */
function isUsable(block: SavedEntries): boolean {
  for (const key of block.keys()) if (typeof key === "string" && key.endsWith("_error")) return false;
  return block.size > 0;
}

function describePlaces(block: SavedEntries): Record<string, string> {
  const axes = [...block.keys()].flatMap((key) =>
    typeof key === "string" && key.endsWith("_rank") ? [key.slice(0, -5)] : [],
  );
  const place = (axis: string): string =>
    `${repr(block.get(`${axis}_rank`) ?? null)}/${repr(block.get(`${axis}_size`) ?? null)}`;
  return Object.fromEntries(
    axes
      .filter((axis) => block.has(`${axis}_size`))
      .sort()
      .map((axis) => [axis, place(axis)]),
  );
}
