import { count } from "@diag/terminal";
import type { JSX } from "preact";
import { type Card, type Group, markedCard, matchOf, searchOf } from "./cards.ts";
import { findingsOn } from "./findings.ts";
import { KeyCard } from "./key-card.tsx";
import { NumberCard } from "./number-card.tsx";
import { usePaged } from "./paged.tsx";
import type { Scene } from "./scene.ts";
import { changeView, NO_MARK } from "./view-state.ts";

const OPEN_GROUPS = 4;
const GROUPS_PER_PAGE = 100;
const CARDS_PER_PAGE = 12;

interface GroupsProps {
  readonly scene: Scene;
  readonly groups: readonly Group[];
}

/** One line that names all groups, and leads to each. */
export function GroupLinks({ scene, groups, onJump }: GroupsProps & { onJump: () => void }): JSX.Element {
  const goTo = (group: string): void => {
    changeView({ ...NO_MARK, group, [`group:${group}`]: "open" }, "jump");
    onJump();
  };
  return (
    <nav class="group-links" aria-label="Groups">
      {groups.map(({ name, cards }) => (
        <button type="button" class="link" key={name} onClick={() => goTo(name)}>
          {name}
          {cards.some((card) => hasFindings(scene, card)) && (
            <span class="bad" role="img" aria-label="has findings">
              {" "}
              ●
            </span>
          )}
        </button>
      ))}
    </nav>
  );
}

function hasFindings(scene: Scene, card: Card): boolean {
  return scene.sides.some((side) => findingsOn(scene, side, card).length > 0);
}

/** The run as groups that fold. */
export function Groups({ scene, groups }: GroupsProps): JSX.Element {
  const marked = markedCard(scene, groups);
  const search = searchOf(scene.view);
  const withMark = groups.filter(({ name, cards }) => name === scene.view.group || (marked && cards.includes(marked)));
  const [shown, more] = usePaged(groups, GROUPS_PER_PAGE, "groups", withMark);
  if (groups.length === 0)
    return <p class="gap">{search ? "No key or label matches." : "This step holds nothing yet."}</p>;
  return (
    <>
      {shown.map((group, nth) => (
        <Fold key={group.name} {...{ scene, group, search, marked }} startsOpen={nth < OPEN_GROUPS} />
      ))}
      {more}
    </>
  );
}

interface FoldProps {
  readonly scene: Scene;
  readonly group: Group;
  readonly search: string;
  readonly marked: Card | undefined;
  readonly startsOpen: boolean;
}

function Fold({ scene, group: { name, cards }, search, marked, startsOpen }: FoldProps): JSX.Element {
  const withMark = cards.filter((card) => card === marked);
  const withFindings = cards.filter((card) => hasFindings(scene, card));
  const [shown, more] = usePaged(cards, CARDS_PER_PAGE, `of ${name}`, [...withMark, ...withFindings]);
  const chosen = scene.view[`group:${name}`];
  const isOpen = withMark.length > 0 || (chosen ? chosen === "open" : startsOpen);
  const toggle = (): void =>
    changeView({ [`group:${name}`]: isOpen ? "shut" : "open", ...(withMark.length > 0 && NO_MARK) }, "step");
  return (
    <section class={name === scene.view.group ? "group marked" : "group"} data-group={name}>
      <h2>
        <button type="button" class="fold" aria-expanded={isOpen} onClick={toggle}>
          {name} <span class="faint">{cards.length}</span>{" "}
          {withFindings.length > 0 && (
            <span class="badge bad">{count(withFindings.length, "has a finding", "have findings")}</span>
          )}
        </button>
      </h2>
      {isOpen && (
        <div class="cards">
          {shown.map((card) => {
            const props = { scene, card, isMarked: card === marked };
            const labelSearch = matchOf(scene, card) === "labels" ? search : "";
            return card.isNumber ? (
              <NumberCard key={`number ${card.name}`} {...props} />
            ) : (
              <KeyCard key={`key ${card.name}`} {...props} labelSearch={labelSearch} />
            );
          })}
        </div>
      )}
      {isOpen && more}
    </section>
  );
}
