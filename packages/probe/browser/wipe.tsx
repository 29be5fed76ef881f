import type { ComponentChildren, JSX } from "preact";
import type { Scene } from "./scene.ts";
import { numberIn, type View } from "./view-state.ts";

export function wipePercent(view: View): number {
  return numberIn(view.wipe, 50);
}

/** Two sides in one place, parted by a line, each with its name. */
export function Wipe({
  scene,
  left,
  right,
}: {
  scene: Scene;
  left: ComponentChildren;
  right: ComponentChildren;
}): JSX.Element {
  const percent = wipePercent(scene.view);
  const clips = [`inset(0 ${100 - percent}% 0 0)`, `inset(0 0 0 ${percent}%)`];
  return (
    <span class="wipe">
      {[left, right].map((content, nth) => (
        <span class="half" key={nth} style={{ clipPath: clips[nth] }}>
          {content}
          <span class="half-name">{scene.sides[nth]?.name}</span>
        </span>
      ))}
      <span class="wipe-line" style={{ left: `${percent}%` }} />
    </span>
  );
}
