import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { RankEntry } from "../src/model/merged-step.ts";
import { inRows } from "../src/model/slots.ts";
import { missingText } from "./card-parts.tsx";
import { hasLabel } from "./cards.ts";
import { clipClock } from "./clip-clock.ts";
import { faultyFiles, faultyRanks } from "./findings.ts";
import { usePaged } from "./paged.tsx";
import { isMedia } from "./sample.ts";
import { missingRanks, rankName, type Scene } from "./scene.ts";
import type { Save, Side } from "./side.ts";
import { TILE_SIZES, Tile } from "./tile.tsx";
import { useIsPhone } from "./use-is-phone.ts";

// So many pictures fill about half a screen, which leaves the next key in sight.
const FIRST_TILES = 16;
const MIN_FIRST_RANKS = 2;
const ITEMS_PER_PAGE = 32;
// More than these start small, so that the ranks can be taken in at a glance.
const MAX_MEDIUM_TILES = 8;

interface GridProps {
  readonly scene: Scene;
  readonly side: Side;
  /** Right of the wipe. */
  readonly other: Side | undefined;
  readonly save: Save;
  /** Only the items whose label holds this are shown. */
  readonly labelSearch: string;
  readonly isMarked: boolean;
}

/** A rank's place in the grid. One that has saved nothing takes the room of another's entry, so nothing moves when it does. */
interface Block {
  readonly rank: number;
  readonly entry: RankEntry;
}

/** A key's pictures and clips, by rank and item. */
export function RankGrid(props: GridProps): JSX.Element {
  const { scene, side, other, save, labelSearch, isMarked } = props;
  const entries = save.entries.filter(({ items }) =>
    items.some((item) => isMedia(item) && hasLabel(item, labelSearch)),
  );
  const missing = labelSearch ? [] : missingRanks(scene, side, save);
  const [model] = entries;
  const blocks = [
    ...entries.map((entry) => ({ rank: entry.rank, entry })),
    ...missing.flatMap((rank) => (model ? { rank, entry: model } : [])),
  ].sort((a, b) => a.rank - b.rank);

  const otherSave = other?.saves.get(save.key);
  const faults = [
    faultyFiles(scene, side, save),
    ...(other && otherSave ? [faultyFiles(scene, other, otherSave)] : []),
  ];
  const marked = blocks.filter(({ rank }) => isMarked && String(rank) === scene.view.rank);
  const suspects = faultyRanks(scene, save.key);
  const faulty = blocks.filter(({ rank }) => suspects.has(rank));
  const firstRanks = Math.max(MIN_FIRST_RANKS, Math.floor(FIRST_TILES / (model?.items.length ?? 1)));
  const [shown, more] = usePaged(blocks, firstRanks, "ranks", [...marked, ...faulty]);
  // A wipe needs room for the names of its halves.
  const needsRoom = other !== undefined || blocks.length * (model?.items.length ?? 0) <= MAX_MEDIUM_TILES;
  const isPhone = useIsPhone();
  const size =
    Object.entries(TILE_SIZES).find(([name]) => name === scene.view.size)?.[1] ??
    TILE_SIZES[needsRoom && !isPhone ? "medium" : "small"];
  if (!model) return <p class="missing">{missing.length > 0 && missingText(missing)}</p>;
  return (
    <>
      <div class="ranks">
        {shown.map((block) => (
          <Rank
            key={`${block.rank} ${block.entry.superseded && block.entry.savedAtMs}`}
            {...props}
            {...block}
            {...{ faults, size }}
            isMarked={marked.includes(block)}
          />
        ))}
      </div>
      {more}
    </>
  );
}

function Rank(props: GridProps & Block & { faults: readonly Map<string, string[]>[]; size: number }): JSX.Element {
  const { scene, side, other, save, labelSearch, isMarked, rank, entry, faults, size } = props;
  const isMissing = rank !== entry.rank;
  const items = entry.items.filter(isMedia).filter((item) => hasLabel(item, labelSearch));
  const faulty = items.filter(({ file }) => faults[0]?.has(file));
  const [shown, more] = usePaged(items, ITEMS_PER_PAGE, "items", faulty);
  const sought = isMarked && scene.view.finding === "non_finite" ? faulty[0] : undefined;
  useEffect(() => {
    const [first] = sought?.frameMarks?.frames ?? [];
    if (sought && first) clipClock.showFrameOf(sought, first.frame);
  }, [sought?.file]);
  const rankLabel = isMissing ? `rank ${rank}` : rankName(scene, side, save, entry);
  const withSide = side.name && !other ? `${side.name}, ${rankLabel}` : rankLabel;
  const ofRanks = other ? `${side.name} and ${other.name}` : rankLabel;
  // Rows of one picture each are a batch, and read best side by side.
  const rows = inRows(shown).every((row) => row.length === 1) ? [shown] : inRows(shown);
  return (
    <div class={["rank", isMissing && "missing", isMarked && "marked"].filter(Boolean).join(" ")} data-rank={rank}>
      <h4>{side.rank === undefined ? withSide : ofRanks}</h4>
      {isMissing && <p>{missingText([rank])}</p>}
      {rows.map((row, rowNumber) => (
        <div class="row" key={rowNumber}>
          {row.map((item, column) => (
            <Tile key={column} {...{ scene, side, other, entry, item, faults, size }} isEmpty={isMissing} />
          ))}
        </div>
      ))}
      {more}
    </div>
  );
}
