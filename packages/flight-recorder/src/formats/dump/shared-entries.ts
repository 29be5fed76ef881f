// The ranks of a group spell an entry alike in JSON, but for its numbers and the id of the thread that made it.
// A job of thousands of short dumps is read much faster when each such text is decoded once for all of them.
import type { Call } from "../../model/dump.ts";
import type { DecodedEntry } from "./decode-entry.ts";

const THREAD_ID = /"thread_id": ?"(\d+)"/;
const MAX_REMEMBERED_CHARACTERS = 2 ** 24;

export class SharedEntries {
  private readonly byText = new Map<string, DecodedEntry>();
  private characters = 0;
  /** Each remembered call, on the thread that last made it. */
  private readonly onLastThread = new WeakMap<Call, Call>();
  private readonly internCall: (call: Call) => Call;

  constructor(internCall: (call: Call) => Call) {
    this.internCall = internCall;
  }

  /** `text` is the entry without its top-level numbers. `decode` is called only if it is new. */
  get(text: string, decode: () => DecodedEntry | undefined): DecodedEntry | undefined {
    const found = THREAD_ID.exec(text);
    const threadId = found?.[1] ?? "";
    const key = found
      ? text.slice(0, found.index) + found[0].replace(threadId, "") + text.slice(found.index + found[0].length)
      : text;
    let entry = this.byText.get(key);
    if (!entry) {
      const decoded = decode();
      if (decoded?.call.threadId !== threadId) return decoded;
      entry = { ...decoded, call: this.internCall({ ...decoded.call, threadId: "" }) };
      this.remember(key, entry);
    }
    return { ...entry, call: this.onThread(entry.call, threadId) };
  }

  private remember(key: string, entry: DecodedEntry): void {
    this.characters += key.length;
    if (this.characters > MAX_REMEMBERED_CHARACTERS) {
      this.byText.clear();
      this.characters = key.length;
    }
    this.byText.set(key, entry);
  }

  private onThread(call: Call, threadId: string): Call {
    const last = this.onLastThread.get(call);
    if (last?.threadId === threadId) return last;
    const made = { ...call, threadId };
    this.onLastThread.set(call, made);
    return made;
  }
}
