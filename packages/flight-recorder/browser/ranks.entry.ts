// Opens the fold of the rank that the address names. The listeners lie on the document, since `serve` redraws the page.
import { onSelection, select } from "@diag/page/browser";

function holds(ranges: string, rank: number): boolean {
  return ranges.split(",").some((range) => {
    const [first = 0, last = first] = range.split("-").map(Number);
    return first <= rank && rank <= last;
  });
}

/** A shape of the map is a run of equal cells, and any other stands for one rank. */
function rankAt({ target, clientX }: MouseEvent): number | undefined {
  const shape = target instanceof Element ? target.closest<SVGElement>("[data-rank]") : null;
  if (!shape) return undefined;
  const { left, width } = shape.getBoundingClientRect();
  const cells = Number(shape.dataset.cells ?? 1);
  return Number(shape.dataset.rank) + Math.max(0, Math.min(cells - 1, Math.floor(((clientX - left) / width) * cells)));
}

document.addEventListener("click", (event) => {
  const rank = rankAt(event);
  if (rank !== undefined) select({ rank });
});
document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.id === "rank") select({ rank: target.value || undefined });
});

function foldOf(rank: string | null): HTMLDetailsElement | undefined {
  const folds = [...document.querySelectorAll<HTMLDetailsElement>("[data-ranks]")];
  return rank === null ? undefined : folds.find(({ dataset }) => holds(dataset.ranks ?? "", Number(rank)));
}

let shown: string | null = null;
onSelection((selection) => {
  foldOf(shown)?.removeAttribute("open");
  shown = selection.get("rank");
  const [opened, field] = [foldOf(shown), document.querySelector<HTMLInputElement>("#rank")];
  if (field) field.value = shown ?? "";
  if (!opened) return;
  opened.open = true;
  opened.scrollIntoView({ block: "nearest" });
});
