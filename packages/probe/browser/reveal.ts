import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { scrollBeforeJump } from "./view-state.ts";

/** From the most exact to the least. */
const TARGETS = [".rank.marked .faulty > button", ".card.marked .marked", ".card.marked", ".group.marked .fold"];

/**
 * Brings what the address marks into view once the page is complete: when it opens, and after each call of the result.
 * After Back, the page returns to where the jump began, which a browser cannot do while the step is still loading.
 */
export function useReveal(isComplete: boolean): () => void {
  const [asked, setAsked] = useState<{ top?: number | undefined }>({});
  const done = useRef<object>(undefined);
  useLayoutEffect(() => {
    // After a reload, the browser would scroll away from the mark to where the page last stood.
    history.scrollRestoration = "manual";
    // The page's own changes of the address are not trusted events.
    const onTravel = ({ isTrusted }: Event): unknown => isTrusted && setAsked({ top: scrollBeforeJump() });
    addEventListener("hashchange", onTravel);
    return () => removeEventListener("hashchange", onTravel);
  }, []);
  useLayoutEffect(() => {
    if (!isComplete || done.current === asked) return;
    done.current = asked;
    if (asked.top === undefined) showMarked();
    else scrollTo({ top: asked.top });
  });
  return () => setAsked({});
}

function showMarked(): void {
  const target = TARGETS.map((selector) => document.querySelector<HTMLElement>(selector)).find(Boolean);
  target?.scrollIntoView({ block: target.matches(".fold, .card.wide") ? "start" : "center" });
  target?.closest<HTMLElement>("button:enabled, .card")?.focus({ preventScroll: true });
}
