import { wordsOf } from "../analyse/series/roles.ts";
import type { Excuse, Spell } from "./rule.ts";

// A model that is followed gets this long to learn something, by either measure.
const YOUNG = { saves: 3, steps: 200 };

/** An untrained model's pictures are grey, alike or wild, and a mask that is an input is the same throughout. */
export function excuseUntrained({ stretch, fault, isFromStart }: Spell): Excuse | undefined {
  // A segmenter starts with random classes, and first learns that most pixels are background.
  const isYoung = stretch.savesBefore < YOUNG.saves || stretch.firstStep <= YOUNG.steps;
  if (!isFromStart && !(fault.kind === "blank" && fault.isOfClasses && isYoung)) return undefined;
  if (stretch.recoveredAt !== undefined) return { standing: "normal", why: "as an untrained model's may" };
  const words = wordsOf(fault.key ?? "");
  const isInputMask = / (attention|attn|causal|padding|pad|valid|loss|inpaint|inpainting) masks? /.test(words);
  if (isInputMask) return { standing: "normal", why: "as a mask may" };
  return stretch.saves <= YOUNG.saves || stretch.lastStep <= YOUNG.steps ? { standing: "pending" } : undefined;
}
