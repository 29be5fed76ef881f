// Memory operations count up hardware counters, and a wait lets at most N of a counter's operations stay pending.
import { classify } from "../../model/isa.ts";

/**
 * `"amd"` gives the very lists of rocprofv3 and AMD's viewer. `"fixed"` closes the gaps in them: it queues scalar
 * buffer loads and image operations, counts atomics that return nothing as stores, reads `s_waitcnt_vscnt` and the
 * combined gfx12 waits in full, and credits a flat operation on both of its counters.
 */
export type WaitRules = "fixed" | "amd";

export const COUNTERS = [
  "lgkm",
  "vm",
  "vs",
  "bvh",
  "exp",
  "sample",
  "km",
  "store",
  "load",
  "tensor",
  "async",
  "ds",
] as const;
export type Counter = (typeof COUNTERS)[number];

/** Where AMD's rules keep flat operations, apart from the counters. Before gfx10, all count as loads. */
export type FlatList = "flatLoads" | "flatStores";

export interface MemoryEffect {
  readonly kind: "memory";
  readonly queues: readonly (Counter | FlatList)[];
  /** The counters whose operations may now finish in any order, so that only a wait for 0 says anything. */
  readonly unorders: readonly Counter[];
}

export interface WaitEffect {
  readonly kind: "wait";
  readonly limits: readonly { counter: Counter; pending: number }[];
  /** True for `s_wait_idle`, whose sources make one list. */
  readonly isOneList: boolean;
}

export interface Generation {
  readonly scalar: Counter;
  readonly lds: Counter;
  readonly load: Counter;
  readonly store: Counter;
  readonly waitOrder: readonly Counter[];
}

const IDLE_ORDER: readonly Counter[] = ["load", "store", "sample", "ds", "km", "exp", "bvh", "tensor", "async"];

export function generationOf(gfxip: number): Generation {
  if (gfxip < 10) return { scalar: "lgkm", lds: "lgkm", load: "vm", store: "vm", waitOrder: ["lgkm", "vm"] };
  if (gfxip < 12) return { scalar: "lgkm", lds: "lgkm", load: "vm", store: "vs", waitOrder: ["vs", "vm", "lgkm"] };
  return { scalar: "km", lds: "ds", load: "load", store: "store", waitOrder: COUNTERS.slice(COUNTERS.indexOf("bvh")) };
}

export function effectOf(isa: string, gfxip: number, rules: WaitRules): MemoryEffect | WaitEffect | undefined {
  return classify(isa) === "wait" ? waitEffect(isa, gfxip, rules) : memoryEffect(isa, gfxip, rules === "fixed");
}

function waitEffect(isa: string, gfxip: number, rules: WaitRules): WaitEffect {
  if (gfxip >= 12 && isa.startsWith("s_wait_idle")) {
    return { kind: "wait", limits: IDLE_ORDER.map((counter) => ({ counter, pending: 0 })), isOneList: true };
  }
  const named = generationOf(gfxip).waitOrder.filter((counter) => isa.includes(`${counter}cnt`));
  const limits = named.map((counter) => ({ counter, pending: pendingAllowed(isa, counter, rules) }));
  return { kind: "wait", limits, isOneList: false };
}

function pendingAllowed(isa: string, counter: Counter, rules: WaitRules): number {
  const afterName = new RegExp(`${counter}cnt[( ]+(0x[0-9a-f]+|\\d+)`, "i").exec(isa)?.[1];
  if (rules === "amd") return Number(afterName ?? 0);
  const lastWord = Number(/\s(0x[0-9a-f]+|\d+)$/i.exec(isa)?.[1] ?? 0);
  // A combined wait has the load or store count in its high byte, and the LDS count in its low byte.
  if (/^s_wait_\w+_dscnt/.test(isa)) return (counter === "ds" ? lastWord : lastWord >> 8) & 0x3f;
  return afterName === undefined ? lastWord : Number(afterName);
}

function memoryEffect(isa: string, gfxip: number, isFixed: boolean): MemoryEffect | undefined {
  const { scalar, lds, load, store } = generationOf(gfxip);
  const inOrder = (...queues: Counter[]): MemoryEffect => ({ kind: "memory", queues, unorders: [] });
  const isSilentAtomic = isa.includes("atomic") && !/\b(glc|TH_ATOMIC\w*_(RETURN|RT_\w+))\b/.test(isa);
  const isStore = isa.includes("store") || (gfxip >= 12 && isa.startsWith("global_wb")) || (isFixed && isSilentAtomic);
  const vector = isStore ? store : load;

  if ((isFixed ? /^s_(buffer_|scratch_)?(load|store|atomic)|^s_mem(real)?time/ : /^s_(load|store)/).test(isa)) {
    return { kind: "memory", queues: [scalar], unorders: [scalar] };
  }
  if (isa.startsWith("s_sendmsg"))
    return gfxip >= 10 && isa.includes("_rtn") ? inOrder(scalar, scalar) : inOrder(scalar);
  const own = gfxip >= 12 ? gfx12Counters(isa, isFixed) : undefined;
  if (own) return inOrder(...own);
  if (isa.startsWith("ds_")) return inOrder(lds);
  if (/^(global|t?buffer|scratch)_/.test(isa) || (isFixed && isa.startsWith("image_"))) return inOrder(vector);
  if (!isa.startsWith("flat_")) return undefined;
  const flatList = isStore && gfxip >= 10 ? "flatStores" : "flatLoads";
  return { kind: "memory", queues: isFixed ? [lds, vector] : [flatList], unorders: [lds, vector] };
}

/** The counters of what gfx12 treats specially. A prefetch has none. */
function gfx12Counters(isa: string, isFixed: boolean): Counter[] | undefined {
  if (isa.includes("_bvh")) return [isFixed && isa.startsWith("ds_") ? "ds" : "bvh"];
  if (/^l?ds_/.test(isa)) return [/param_load|ds_direct/.test(isa) ? "exp" : "ds"];
  if (isa.startsWith("tensor_")) return ["tensor"];
  if (/^global_(load|store)_async_/.test(isa)) return ["async"];
  if (isa.includes("_prefetch_")) return [];
  return isFixed && /^image_(sample|gather|msaa_load|get_lod)/.test(isa) ? ["sample"] : undefined;
}
