import { DiagError } from "@diag/calls";
import { concatBytes } from "@diag/io";
import { groupBy } from "@diag/stats";
import { denseBytes } from "@diag/tensor-files";
import type { Leaf, ProbeInput } from "../../model/probe-input.ts";
import { frameLayout } from "../pixels/layout.ts";
import type { Drafting } from "./drafting.ts";

export interface LaidOutLeaf extends Leaf {
  /** Where it is known. */
  readonly layout: string | undefined;
}

/** A video's tensors, with each list of single pictures, as video pipelines return them, joined into one clip. */
export function stackFrames({ facts, leaves, layout }: ProbeInput, subject: string, drafting: Drafting): LaidOutLeaf[] {
  const listOf = ({ path }: Leaf): string =>
    typeof path.at(-1) === "number" ? `list ${JSON.stringify(path.slice(0, -1))}` : JSON.stringify(path);
  return [...groupBy(leaves, listOf).values()].flatMap((list): LaidOutLeaf[] => {
    const [first] = list;
    const axes = list.map(({ tensor }) => frameLayout(tensor.shape, layout));
    if (!first || typeof first.path.at(-1) !== "number" || axes.includes(undefined))
      return list.map((leaf) => ({ ...leaf, layout }));

    const forms = new Set(list.map(({ tensor }) => `${tensor.dtype} [${tensor.shape.join(", ")}]`));
    if (forms.size > 1)
      throw new DiagError("bad_layout", `${subject}: the frames of one clip differ: ${[...forms].join(" and ")}`);
    if (layout === undefined && axes[0] === "CHW") {
      const message = `${subject}: its list was read as the frames of one clip. If it holds grey clips, give the layout FHW.`;
      drafting.warn("layout_assumed", message);
    }
    const data = concatBytes(list.map(({ tensor }) => denseBytes(tensor)));
    return [
      {
        path: first.path.slice(0, -1),
        tensor: { dtype: first.tensor.dtype, shape: [list.length, ...first.tensor.shape], data },
        mask: first.mask && {
          dtype: first.mask.dtype,
          shape: [list.length, ...first.mask.shape],
          data: concatBytes(list.flatMap(({ mask }) => (mask ? denseBytes(mask) : []))),
        },
        layout: `F${axes[0]}`,
        rawFile: first.rawFile && drafting.addFile(facts.key, "raw", async () => data),
      },
    ];
  });
}
