import { type Phase, pointerSchema } from "../../model/record.ts";
import { isPointerName } from "../../model/run-layout.ts";
import type { ReadableStore } from "../../model/store.ts";
import { findDocument } from "./own-files.ts";

/** The steps that "last" pointers name. */
export async function pointedSteps(store: ReadableStore, phase: Phase): Promise<number[]> {
  const names = (await store.list(phase)).files.filter(isPointerName);
  const found = await Promise.all(names.map((name) => findDocument(store, `${phase}/${name}`, pointerSchema)));
  return found.flatMap((pointer) => (typeof pointer === "string" ? [] : pointer.step));
}
