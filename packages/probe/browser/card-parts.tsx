import type { ComponentChildren, JSX } from "preact";
import { onRanks } from "../src/model/fault.ts";
import type { Card } from "./cards.ts";
import { findingsAt, type Subject } from "./findings.ts";
import { goToStep } from "./position.ts";
import { isAbandoned, type Scene, savesAround } from "./scene.ts";
import type { Side } from "./side.ts";

export interface CardProps {
  readonly scene: Scene;
  readonly card: Card;
  readonly isMarked: boolean;
}

export function CardFrame({
  scene,
  card,
  isMarked,
  children,
}: CardProps & { children: ComponentChildren }): JSX.Element {
  const classes = ["card", card.hasMedia && "wide", isMarked && "marked"].filter(Boolean).join(" ");
  return (
    <article class={classes} data-card={card.name} tabIndex={-1}>
      <header>
        <h3>{card.name}</h3>
        {!card.isNumber && <SaveButtons scene={scene} name={card.key} />}
      </header>
      {children}
    </article>
  );
}

/** Past the steps that lack the key. */
export function SaveButtons({ scene, name }: { scene: Scene; name: string }): JSX.Element | null {
  const [side] = scene.sides;
  if (!side) return null;
  const { previous, next } = savesAround(scene, side, name);
  return (
    <span class="save-buttons">
      {Object.entries({ Previous: previous, Next: next }).map(([which, step]) => (
        <button
          type="button"
          key={which}
          aria-disabled={step === undefined}
          onClick={() => goToStep(side.phase, step, "jump")}
        >
          {which} save
        </button>
      ))}
    </span>
  );
}

interface HeadingProps {
  readonly scene: Scene;
  readonly side: Side;
  readonly subject: Subject;
  readonly children?: ComponentChildren;
}

/** Whose values these are, from which step, and what was found in them. */
export function SideHeading({ scene, side, subject, children }: HeadingProps): JSX.Element {
  const save = side.saves.get(subject.key);
  const name = side.name && <b class="side-name">{side.name}</b>;
  if (!save)
    return (
      <p class="side-heading">
        {name} <Unsaved scene={scene} side={side} subject={subject} />
      </p>
    );
  return (
    <p class="side-heading">
      {name} {children}{" "}
      <span class={save.step === side.step ? "saved-at faint" : "saved-at doubt"}>
        {save.step === side.step ? "at" : "as of"} step {save.step}
      </span>{" "}
      {save.entries.some((entry) => !entry.superseded && isAbandoned(scene, side, save, entry)) && (
        <span class="badge doubt">an abandoned attempt</span>
      )}
      {findingsAt(scene, side, subject, save).map(({ kind, firstStep, ranks }) => (
        <span class="badge bad" key={kind}>
          {kind} {firstStep === save.step ? `on ${onRanks(ranks)}` : `since step ${firstStep}`}
        </span>
      ))}
    </p>
  );
}

function Unsaved({ scene, side, subject }: HeadingProps): JSX.Element {
  const { previous, next } = savesAround(scene, side, subject.key);
  const nearest = previous ?? next;
  return (
    <span class="faint">
      Nothing to show at step {side.step}.{" "}
      {nearest !== undefined && (
        <button type="button" class="link" onClick={() => goToStep(side.phase, nearest, "jump")}>
          Go to step {nearest}
        </button>
      )}
    </span>
  );
}

/** Promises no more, since a served run may have ended. */
export function missingText(ranks: readonly number[]): string {
  return `Nothing from ${onRanks(ranks)}`;
}
