import { at } from "@diag/stats";
import { fromHex } from "@exodus/bytes/hex.js";
import { stopsOf } from "../../model/colormaps.ts";
import type { Colormap } from "../../model/record.ts";
import type { Quantized } from "./quantize.ts";

/** Grey levels in a map's colours. */
export function paintLevels(grey: Quantized, colormap: Colormap): Quantized {
  const stops = stopsOf(colormap).map((hex) => fromHex(hex));
  const table = Uint8Array.from({ length: 3 * 256 }, (_, index) => {
    const [place, channel] = [(Math.floor(index / 3) / 255) * (stops.length - 1), index % 3];
    const [below, above] = [at(at(stops, Math.floor(place)), channel), at(at(stops, Math.ceil(place)), channel)];
    return Math.round(below + (above - below) * (place % 1));
  });
  const bytes = new Uint8Array(3 * grey.bytes.length);
  for (let index = 0; index < bytes.length; index++)
    bytes[index] = table[3 * (grey.bytes[Math.floor(index / 3)] ?? 0) + (index % 3)] ?? 0;
  return { ...grey, channels: 3, bytes };
}
