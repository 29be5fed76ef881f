import { isDiagError } from "@diag/calls";
import type { ProbeInput } from "../../model/probe-input.ts";
import type { Entry, Item } from "../../model/record.ts";
import { draftArray } from "./draft-array.ts";
import { draftMedia } from "./draft-media.ts";
import { draftSounds } from "./draft-sound.ts";
import type { Drafting } from "./drafting.ts";
import { withLabels } from "./labels.ts";

/** A key's items, without labels. `subject` starts each message. */
export async function draftItems(
  input: ProbeInput,
  subject: string,
  strict: boolean,
  drafting: Drafting,
): Promise<Item[]> {
  const sampleRate = input.look?.sampleRate;
  if (sampleRate)
    return input.leaves.flatMap((leaf) => draftSounds(leaf, sampleRate, input.facts.key, subject, drafting));
  if (input.kind !== "array") return draftMedia({ input, kind: input.kind, subject, strict }, drafting);
  return input.leaves.map((leaf) => draftArray(leaf, input.facts.key, drafting));
}

/** A key's entry during training, where wrong labels must not cost the pictures. */
export async function draftEntry(input: ProbeInput, subject: string, drafting: Drafting): Promise<Entry> {
  const items = await draftItems(input, subject, false, drafting);
  try {
    return { ...input.facts, items: withLabels(items, input.labels, subject) };
  } catch (error) {
    if (!isDiagError(error)) throw error;
    drafting.warn(error.code, `${error.message}.`);
    return {
      ...input.facts,
      items,
      caption: [input.facts.caption, `Labels: ${JSON.stringify(input.labels)}`].filter(Boolean).join("\n"),
    };
  }
}
