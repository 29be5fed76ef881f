// AMD's SQTT marker pass describes its markers in a `.sqtt_funcmap` section, one to a line:
//   F:id:name@location   a function          K:name@location              a kernel
//   U:id:name            a user scope        R:id:extra_payload_count=N   records that follow a marker
//   P:id:name@location   a point             M:shader_clock_bits=N;shader_clock_shift=S

import type { Int64 } from "../../model/int64.ts";
import type { JsonValue } from "../../model/json-value.ts";

export type MarkerTable = "sqtt_funcmap" | "sqtt_funcmap_layout" | "sqtt_funcmap_payloads";

/** The rows that one section adds to each marker table of `code.json`. */
export function parseMarkerTables(
  section: string,
  codeObjectId: Int64,
  addressOf: (functionName: string) => Int64 | undefined,
): [MarkerTable, JsonValue][] {
  return section.split(/[\r\n\0]+/).flatMap((line): [MarkerTable, JsonValue][] => {
    const setting = (key: string): number => Number(new RegExp(`[:;]${key}=(\\d{1,9})`).exec(line)?.[1]);
    const [, kind, id = 0, name = "", location = ""] =
      /^([FUPR](?=:\d)|K):(?:(\d{1,10}):)?([^@]*)@?(.*)$/.exec(line) ?? [];
    if (kind === "R") {
      const payloads = setting("extra_payload_count");
      return payloads > 0 ? [["sqtt_funcmap_payloads", [codeObjectId, Number(id), payloads]]] : [];
    }
    if (kind !== undefined) {
      const address = (kind === "F" || kind === "K" ? addressOf(name) : undefined) ?? 0;
      return [["sqtt_funcmap", [codeObjectId, Number(id), kind, name, location, address]]];
    }
    const [bits, shift] = [setting("shader_clock_bits"), setting("shader_clock_shift")];
    return line.startsWith("M:") && bits > 0 && shift >= 0
      ? [["sqtt_funcmap_layout", [codeObjectId, bits, shift]]]
      : [];
  });
}
