// The note NT_AMDGPU_METADATA, a MessagePack map with what each kernel needs.
// Source: https://llvm.org/docs/AMDGPUUsage.html#code-object-v3-metadata
import { decode } from "@msgpack/msgpack";
import * as z from "zod";
import type { KernelNeeds } from "../../model/resources.ts";
import type { Elf } from "./elf.ts";

const NT_AMDGPU_METADATA = 32;
const NOTE_HEADER_BYTES = 12;

const amount = z.int().min(0);
const metadataSchema = z.object({
  "amdhsa.kernels": z.array(
    z.object({
      ".symbol": z.string(),
      ".vgpr_count": amount,
      ".sgpr_count": amount,
      ".group_segment_fixed_size": amount,
      ".private_segment_fixed_size": amount,
      ".vgpr_spill_count": amount.default(0),
      ".sgpr_spill_count": amount.default(0),
      ".max_flat_workgroup_size": amount.min(1),
      ".reqd_workgroup_size": z.array(amount).optional(),
      ".wavefront_size": amount.min(1),
    }),
  ),
});

/** `undefined` when no readable note describes the kernel. */
export function needsOf({ sections }: Elf, symbol: string): KernelNeeds | undefined {
  const kernel = [...metadataNotes(sections.get(".note") ?? new Uint8Array())]
    .flatMap(kernelsIn)
    .find((described) => described[".symbol"] === `${symbol}.kd`);
  return (
    kernel && {
      vgprs: kernel[".vgpr_count"],
      sgprs: kernel[".sgpr_count"],
      ldsBytes: kernel[".group_segment_fixed_size"],
      scratchBytes: kernel[".private_segment_fixed_size"],
      spilledVgprs: kernel[".vgpr_spill_count"],
      spilledSgprs: kernel[".sgpr_spill_count"],
      workgroupSize: kernel[".reqd_workgroup_size"]?.reduce((a, b) => a * b, 1) || kernel[".max_flat_workgroup_size"],
      lanes: kernel[".wavefront_size"],
    }
  );
}

function kernelsIn(note: Uint8Array): z.infer<typeof metadataSchema>["amdhsa.kernels"] {
  try {
    return metadataSchema.parse(decode(note))["amdhsa.kernels"];
  } catch {
    // The report then says that it has no metadata.
    return [];
  }
}

function* metadataNotes(section: Uint8Array): Generator<Uint8Array> {
  const view = new DataView(section.buffer, section.byteOffset, section.length);
  const padded = (bytes: number): number => 4 * Math.ceil(bytes / 4);
  for (let at = 0; at + NOTE_HEADER_BYTES <= section.length; ) {
    const start = at + NOTE_HEADER_BYTES + padded(view.getUint32(at, true));
    const size = view.getUint32(at + 4, true);
    if (view.getUint32(at + 8, true) === NT_AMDGPU_METADATA) yield section.subarray(start, start + size);
    at = start + padded(size);
  }
}
