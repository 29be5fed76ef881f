import { type Phase, pointerSchema } from "../model/record.ts";
import { isPointerName } from "../model/run-layout.ts";
import { findDocument } from "../store/own-files.ts";
import type { Store } from "../store/store.ts";

/** The steps that "last" pointers name. */
export async function pointedSteps(store: Store, phase: Phase): Promise<number[]> {
  const names = (await store.list(phase)).files.filter(isPointerName);
  const found = await Promise.all(names.map((name) => findDocument(store, `${phase}/${name}`, pointerSchema)));
  return found.flatMap((pointer) => (typeof pointer === "string" ? [] : pointer.step));
}
