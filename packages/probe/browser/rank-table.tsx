import type { ComponentChildren, JSX } from "preact";
import type { RankEntry } from "../src/model/merged-step.ts";
import { usePaged } from "./paged.tsx";
import { rankName, type Scene } from "./scene.ts";
import type { Save, Side } from "./side.ts";

const ROWS_PER_PAGE = 16;

interface RankTableProps {
  readonly scene: Scene;
  readonly side: Side;
  readonly save: Save;
  readonly entries: readonly RankEntry[];
  /** Whether the view's marked rank is one of this table. */
  readonly isMarked: boolean;
  readonly children: (entry: RankEntry) => ComponentChildren;
}

/** A line for each rank. */
export function RankTable({ scene, side, save, entries, isMarked, children }: RankTableProps): JSX.Element {
  const marked = entries.filter(({ rank }) => isMarked && String(rank) === scene.view.rank);
  const [shown, more] = usePaged(entries, ROWS_PER_PAGE, "ranks", marked);
  return (
    <>
      <table class="values">
        {shown.map((entry, nth) => (
          <tr key={nth} class={marked.includes(entry) ? "marked" : ""}>
            <th scope="row">{rankName(scene, side, save, entry)}</th>
            <td>{children(entry)}</td>
          </tr>
        ))}
      </table>
      {more}
    </>
  );
}
